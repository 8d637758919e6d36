#include "repair/planner.h"

#include <algorithm>
#include <utility>

#include "base/lists.h"
#include "diagnose/rule.h"
#include "repair/comparison.h"
#include "repair/tasks.h"

namespace rpathfix::repair {
namespace {

using diagnose::Diagnosis;
using scan::Root;

/// A task for a file has one key, and no fault.
std::map<std::string, const scan::Fault*> faults_by_key(const Diagnosis& diagnosis, const Task& task) {
  const diagnose::Finding& finding = diagnosis.findings[task.finding];
  if (task.faults.empty()) return {{key_of(finding, task.path), nullptr}};
  std::map<std::string, const scan::Fault*> faults;
  for (const scan::Fault* fault : task.faults) faults.emplace(key_of(finding, *fault), fault);
  return faults;
}

Refusal refusal_of(const Task& task, std::size_t position, const scan::Fault* fault, const Verified& verified) {
  if (task.remedies.empty()) return {task.refusal};
  Refusal refusal{"each change that it simulated left the failure, or broke something else"};
  if (fault != nullptr && verified.draft.without_room.contains(fault->requester))
    refusal.without_room = fault->requester;
  if (const auto harmed = verified.harmed_dependants.find(position); harmed != verified.harmed_dependants.end()) {
    refusal.harmed = harmed->second;
  }
  return refusal;
}

}  // namespace

std::string key_of(const diagnose::Finding& finding, const scan::Fault& fault) {
  return key_of(finding, failure_key(fault));
}

std::string key_of(const diagnose::Finding& finding, const std::string& path) {
  return std::string(finding.rule->name) + path;
}

Keys keys_of(const diagnose::Finding& finding) {
  Keys keys;
  for (const std::string& path : finding.unmet_paths()) keys.insert(key_of(finding, path));
  for (const scan::Fault& fault : finding.faults) keys.insert(key_of(finding, fault));
  return keys;
}

std::vector<Root> as_each_architecture(const scan::Machine& machine, const std::vector<Root>& roots) {
  std::vector<Root> all;
  std::set<std::string> known;
  for (const Root& root : roots) {
    if (!known.insert(root.path + '\0' + root.host + '\0' + root.arch).second) continue;
    all.push_back(root);
    const dyld::ImageFile* program = machine.file(root.host.empty() ? root.path : root.host);
    if (program == nullptr || program->image().slices.size() < 2) continue;
    for (const macho::Slice& slice : program->image().slices) {
      if (slice.arch != "arm64" && slice.arch != "x86_64") continue;
      all.push_back(root);
      all.back().arch = slice.arch;
    }
  }
  return all;
}

Planner::Planner(Diagnosis diagnosis, DependantEnvs* dependants)
    : remaining_(std::move(diagnosis)), dependants_(dependants) {}

void Planner::keep_to(const Keys& chosen) {
  const Diagnosis whole = remaining_.from_paste ? diagnose::diagnose(remaining_.env, remaining_.scope) : remaining_;
  for (const diagnose::Finding& finding : whole.findings) left_alone_.merge(keys_of(finding));
  for (const std::string& key : chosen) left_alone_.erase(key);
}

bool Planner::repair(bool unsafe) {
  const std::size_t first = rounds_;
  for (; rounds_ < limits::repair_rounds; ++rounds_) {
    if (!round(RemedyScope::in_place) && !round(RemedyScope::safe) && !(unsafe && round(RemedyScope::unsafe))) break;
  }
  return rounds_ > first;
}

void Planner::move_to(const std::shared_ptr<const fs::FileView>& view) {
  if (remaining_.env->disk().view() == view) return;
  remaining_ = diagnose::diagnose_again(remaining_, remaining_.env->with_view(view));
}

bool Planner::round(RemedyScope remedy_scope) {
  const scan::ActivatedEnvPtr env = remaining_.env;
  std::vector<Task> tasks = tasks_for(remaining_, remedy_scope);
  std::erase_if(tasks, [&](const Task& task) {
    return std::ranges::all_of(faults_by_key(remaining_, task),
                               [&](const auto& one) { return left_alone_.contains(one.first); });
  });
  Verified verified{.remedies = std::vector<const Remedy*>(tasks.size())};
  if (std::ranges::any_of(tasks, [](const Task& task) { return !task.remedies.empty(); })) {
    verified = verify(*env, tasks, guarded(), dependants_ != nullptr ? VerifyMode::proof : VerifyMode::forecast);
  }
  record_outcomes(tasks, verified);
  if (verified.draft.files.empty()) return false;

  for (const auto& [path, rendered] : verified.draft.files) {
    const bool exists = static_cast<bool>(env->disk().resolve_parent(path));
    Rendered& file = files_.try_emplace(path, File{.existed = exists}).first->second.rendered;
    std::vector<std::string> descriptions = std::move(file.descriptions);
    append(descriptions, rendered.descriptions);
    file = rendered;
    file.descriptions = std::move(descriptions);
  }
  remaining_ = diagnose::diagnose(verified.repaired, remaining_.scope);
  return true;
}

void Planner::record_outcomes(const std::vector<Task>& tasks, const Verified& verified) {
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Task& task = tasks[i];
    const Remedy* remedy = verified.remedies[i];
    for (const auto& [key, fault] : faults_by_key(remaining_, task)) {
      if (remedy == nullptr) {
        refusals_[key] = refusal_of(task, i, fault, verified);
      } else if (!remedy->risk.empty()) {
        risks_.emplace(key, remedy->risk);
      }
    }
  }
}

/// It follows from the files as they now stand, and not from earlier rounds. A second plan therefore guards what the
/// last round did, and finds nothing more to do.
Guarded Planner::guarded() {
  const scan::ActivatedEnv& env = *remaining_.env;
  Guarded all{.roots = remaining_.roots};
  if (dependants_ != nullptr) {
    if (!remaining_.scope.whole() || remaining_.from_paste) append(all.roots, scan::survey(env, {}).roots);
    // A post-link script must be quick, and its installer has only just written its files.
    if (!remaining_.scope.files_alone) all.dependants = dependants_->of(env);
  }
  all.roots = as_each_architecture(env.machine(), all.roots);
  for (const Root& root : all.roots) guarded_roots_.insert(root.path);
  for (DependantEnv& dependant : all.dependants) {
    dependant.roots = as_each_architecture(env.machine(), dependant.roots);
    guarded_dependants_.insert(dependant.prefix);
  }
  return all;
}

}  // namespace rpathfix::repair
