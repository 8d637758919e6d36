#include "repair/tasks.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "base/parallel.h"
#include "base/path.h"
#include "diagnose/rule.h"
#include "journal/prefix.h"
#include "repair/proposals.h"
#include "repair/remedies.h"
#include "scan/faults/obstacle.h"

namespace rpathfix::repair {
namespace {

/// Equal for the faults that one remedy ends together.
std::string task_key(const scan::ActivatedEnv& env, const scan::Fault& fault) {
  if (fault.is_symbol()) return fault.expected_in.empty() ? fault.requester : fault.expected_in;
  const std::optional<scan::Obstacle> obstacle = scan::obstacle_of(env, fault);
  return obstacle && env.holds(obstacle->path) ? obstacle->path : fault.requester + '\0' + fault.load_path;
}

/// As what follows the path in a clause; "" if a repair may write there.
std::string_view reason_not_to_write(const diagnose::Diagnosis& diagnosis, const std::string& path) {
  const scan::ActivatedEnv& env = *diagnosis.env;
  const fs::Resolved place = env.disk().resolve_parent(path);
  const std::optional<std::string_view> relative = path::below(path, env.prefix());
  if (!relative || path::normalize(place.path) != path ||
      journal::Prefix(env.disk(), env.prefix()).is_off_limits(*relative)) {
    return "is no part of this environment";
  }
  if (fs::is_denial(place.is_file() ? env.disk().open(path).error : env.disk().stat(path).error)) {
    return "cannot be read, and so cannot be backed up";
  }
  const bool is_given =
      !diagnosis.scope.files_alone || std::ranges::count(diagnosis.roots, path, &scan::Root::path) > 0;
  return is_given ? "" : "is not among the files that the hook was given";
}

/// Returns why the last was dropped, as a clause; or "".
std::string drop_forbidden(const diagnose::Diagnosis& diagnosis, Remedies& remedies) {
  std::string refusal;
  std::erase_if(remedies, [&](const Remedy& remedy) {
    return std::ranges::any_of(remedy.steps, [&](const Step& step) {
      const std::string_view reason = reason_not_to_write(diagnosis, step.path);
      if (!reason.empty()) refusal = fmt::format("{} {}", path::shortened(step.path, diagnosis.env->prefix()), reason);
      return !reason.empty();
    });
  });
  return refusal;
}

/// The first of what `more` gives that is not forbidden.
Remedies next_permitted(const diagnose::Diagnosis& diagnosis, const MoreRemedies& more, std::string& refusal) {
  for (Remedies remedies = more(); !remedies.empty(); remedies = more()) {
    if (std::string why = drop_forbidden(diagnosis, remedies); !why.empty()) refusal = std::move(why);
    if (!remedies.empty()) return remedies;
  }
  return {};
}

void keep_permitted(const diagnose::Diagnosis& diagnosis, RemedyScope remedy_scope, Task& task) {
  const auto is_safe = [](const Remedy& remedy) { return remedy.risk.empty(); };
  if (remedy_scope != RemedyScope::unsafe) std::erase_if(task.remedies, std::not_fn(is_safe));
  if (std::string why = drop_forbidden(diagnosis, task.remedies); !why.empty()) task.refusal = std::move(why);
  std::ranges::stable_partition(task.remedies, is_safe);
  if (!task.more) return;
  if (task.remedies.empty()) task.remedies = next_permitted(diagnosis, task.more, task.refusal);
  task.more = [&diagnosis, more = std::move(task.more)] {
    std::string untold;
    return next_permitted(diagnosis, more, untold);
  };
}

bool mends_unmet_paths(const diagnose::Finding& finding) {
  const diagnose::Evidence& evidence = finding.evidence;
  return evidence.outcome || evidence.is_lost || !evidence.former_prefix.empty() ||
         (!evidence.placeholder.empty() && !finding.unmet_paths().empty());
}

/// The list goes with each file that is relocated, so that it is written if any is.
void remember_unmoved(const diagnose::Diagnosis& diagnosis, std::vector<Task>& tasks) {
  const auto relocates = [&](const Task& task) {
    return task.faults.empty() && !diagnosis.findings[task.finding].evidence.former_prefix.empty();
  };
  std::vector<std::string> unmoved;
  for (const Task& task : tasks) {
    if (relocates(task) && task.remedies.empty()) unmoved.push_back(task.path);
  }
  const std::optional<Step> list = list_unmoved(*diagnosis.env, unmoved);
  if (!list || !reason_not_to_write(diagnosis, list->path).empty()) return;
  for (Task& task : tasks) {
    if (relocates(task) && !task.remedies.empty()) task.remedies.front().steps.push_back(*list);
  }
}

}  // namespace

std::string_view why_beyond_repair(const diagnose::Diagnosis& diagnosis, const diagnose::Finding& finding) {
  if (!finding.rule->beyond_repair.empty()) return finding.rule->beyond_repair;
  if (finding.evidence.outcome == dyld::Outcome::quarantined) return "only you can say that you trust it";
  if (!finding.evidence.unpacker.empty()) return "conda-unpack knows where each placeholder stands";
  if (finding.faults.empty() && !mends_unmet_paths(finding)) return "no failure is known to come from it";
  if (diagnosis.env->loose()) return "the file is in no environment";
  // A prefix that is still being made may look like any python.
  const bool may_write = diagnosis.env->may_be_repaired() || diagnosis.scope.files_alone;
  return may_write ? "" : "rpathfix repairs only conda environments and venvs";
}

std::vector<Task> tasks_for(const diagnose::Diagnosis& diagnosis, RemedyScope remedy_scope) {
  const scan::ActivatedEnv& env = *diagnosis.env;
  std::vector<Task> tasks;
  for (std::size_t i = 0; i < diagnosis.findings.size(); ++i) {
    const diagnose::Finding& finding = diagnosis.findings[i];
    if (!why_beyond_repair(diagnosis, finding).empty()) continue;
    std::map<std::string, Faults> groups;
    for (const scan::Fault& fault : finding.faults) groups[task_key(env, fault)].push_back(&fault);
    for (auto& [key, faults] : groups) tasks.push_back({.finding = i, .faults = std::move(faults)});
    if (!mends_unmet_paths(finding)) continue;
    for (const std::string& path : finding.unmet_paths()) tasks.push_back({.finding = i, .path = path});
  }

  const Repointer repointer(env, remedy_scope);
  parallel_for(tasks.size(), env.machine().setup().jobs, [&](std::size_t i) {
    propose(env, repointer, diagnosis.findings[tasks[i].finding], remedy_scope, tasks[i]);
    keep_permitted(diagnosis, remedy_scope, tasks[i]);
  });
  remember_unmoved(diagnosis, tasks);
  return tasks;
}

}  // namespace rpathfix::repair
