#include "repair/planner.h"

#include <algorithm>
#include <utility>

#include "base/lists.h"
#include "repair/tasks.h"

namespace rpathfix::repair {
namespace {

using diagnose::Diagnosis;
using diagnose::Root;

/// Each root once. An edit goes into every slice, so a universal program is guarded as each of its architectures.
std::vector<Root> as_each_architecture(const diagnose::Machine& machine, const std::vector<Root>& roots) {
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

}  // namespace

Planner::Planner(Diagnosis diagnosis, Dependants* dependants)
    : remaining_(std::move(diagnosis)), dependants_(dependants) {}

bool Planner::repair(bool unsafe) {
  const std::size_t first = rounds_;
  for (; rounds_ < limits::repair_rounds; ++rounds_) {
    if (!round(Latitude::in_place) && !round(Latitude::safe) && !(unsafe && round(Latitude::unsafe))) break;
  }
  return rounds_ > first;
}

void Planner::move_to(const std::shared_ptr<const fs::FileView>& view) {
  if (remaining_.scene->disk().view() == view) return;
  remaining_ = diagnose::diagnose_again(remaining_, remaining_.scene->with_view(view));
}

bool Planner::round(Latitude latitude) {
  const diagnose::ScenePtr scene = remaining_.scene;
  const std::vector<Task> tasks = tasks_for(remaining_, latitude);
  if (std::ranges::all_of(tasks, [](const Task& task) { return task.remedies.empty(); })) return false;
  Verified verified = verify(*scene, tasks, guarded(), dependants_ != nullptr ? Rigour::proof : Rigour::forecast);
  cramped_.merge(verified.draft.cramped);
  for (const auto& [task, root] : verified.harmed_dependants) {
    harmed_dependants_.emplace(remaining_.findings[tasks[task].finding].path(), root);
  }
  if (verified.draft.files.empty()) return false;

  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Remedy* remedy = verified.remedies[i];
    if (remedy != nullptr && !remedy->risk.empty()) {
      risks_.emplace(remaining_.findings[tasks[i].finding].rule, remedy->risk);
    }
  }
  for (const auto& [path, rendered] : verified.draft.files) {
    const bool exists = static_cast<bool>(scene->disk().resolve_parent(path));
    Rendered& file = files_.try_emplace(path, File{.existed = exists}).first->second.rendered;
    std::vector<std::string> descriptions = std::move(file.descriptions);
    append(descriptions, rendered.descriptions);
    file = rendered;
    file.descriptions = std::move(descriptions);
  }
  remaining_ = diagnose::diagnose(with_draft(*scene, verified.draft), remaining_.scope);
  return true;
}

/// It follows from the files as they now stand, and not from earlier rounds. A second plan therefore guards what the
/// last round did, and finds nothing more to do.
Guarded Planner::guarded() {
  const diagnose::Scene& scene = *remaining_.scene;
  Guarded all{.roots = remaining_.roots};
  if (dependants_ != nullptr) {
    if (!remaining_.scope.whole() || remaining_.from_paste) append(all.roots, diagnose::survey(scene, {}).roots);
    // A post-link script must be quick, and its installer has only just written its files.
    if (!remaining_.scope.files_alone) all.dependants = dependants_->of(scene);
  }
  all.roots = as_each_architecture(scene.machine(), all.roots);
  for (const Root& root : all.roots) guarded_roots_.insert(root.path);
  for (Dependant& dependant : all.dependants) {
    dependant.roots = as_each_architecture(scene.machine(), dependant.roots);
    guarded_dependants_.insert(dependant.prefix);
  }
  return all;
}

}  // namespace rpathfix::repair
