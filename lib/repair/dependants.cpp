#include "repair/dependants.h"

#include <memory>
#include <set>
#include <utility>

#include "base/lists.h"
#include "base/path.h"
#include "conda/reading.h"
#include "conda/venvs.h"
#include "diagnose/survey.h"

namespace rpathfix::repair {
namespace {

/// The host, the architecture and this shell's DYLD_* variables belong to the environment that the user is in.
diagnose::Setup setup_for_others(diagnose::Setup setup) {
  setup.host.clear();
  setup.dyld.arch.clear();
  std::erase_if(setup.inherited, [](const auto& variable) { return variable.first.starts_with("DYLD_"); });
  setup.dyld.check_symbols = setup.dyld.check_signatures = false;
  return setup;
}

/// Where a process finds a file or link, or looks for one.
std::set<std::string> folders_touched(const fs::Disk& disk, const diagnose::Root& root, const dyld::Trace& trace) {
  std::set<std::string> folders = {std::string(path::parent(root.path))};
  for (const dyld::Link& link : trace.links) {
    if (link.target) folders.emplace(path::parent(trace.images[*link.target].path));
    for (const dyld::Attempt& attempt : link.attempts) {
      const fs::Resolved& end = disk.resolve(attempt.path);
      folders.emplace(path::parent(end.path));
      for (const std::string& hop : end.links) folders.emplace(path::parent(hop));
    }
  }
  return folders;
}

std::map<std::string, Dependant> uses_by(const diagnose::Machine& ours, const std::string& prefix) {
  // A machine of its own, so that what is read of another environment is not kept.
  const auto machine = std::make_shared<diagnose::Machine>(ours.disk().view(), setup_for_others(ours.setup()));
  const diagnose::Scene scene(machine, prefix);
  Memo<std::string, const conda::Environment*> homes;
  std::map<std::string, Dependant> uses;
  diagnose::survey(scene, {}, [&](const diagnose::Root& root, const dyld::Trace& trace) {
    std::set<const conda::Environment*> used;
    for (const std::string& folder : folders_touched(scene.disk(), root, trace)) {
      used.insert(homes.get(folder, [&] { return machine->environment_holding(folder); }));
    }
    for (const conda::Environment* home : used) {
      if (home == nullptr || home == &scene.environment()) continue;
      uses.try_emplace(home->prefix(), Dependant{prefix, scene.settings()}).first->second.roots.push_back(root);
    }
  });
  return uses;
}

}  // namespace

Dependants::Dependants(std::vector<std::string> run) : run_(std::move(run)) {}

const std::vector<std::string>& Dependants::candidates_for(const diagnose::Scene& scene) {
  const auto [place, is_new] = candidates_.try_emplace(scene.prefix());
  if (is_new) {
    std::vector<std::string> all = run_;
    append(all, scene.neighbours());
    append(all,
           conda::venvs_made_from(scene.disk(), scene.machine().variables(), scene.settings().cwd, scene.prefix()));
    place->second = conda::real_folders(scene.disk(), all);
    std::erase(place->second, scene.prefix());
  }
  return place->second;
}

std::vector<Dependant> Dependants::of(const diagnose::Scene& scene) {
  std::vector<Dependant> found;
  for (const std::string& prefix : candidates_for(scene)) {
    if (!uses_.contains(prefix)) uses_.emplace(prefix, uses_by(scene.machine(), prefix));
    const Uses& uses = uses_.at(prefix);
    if (const auto use = uses.find(scene.prefix()); use != uses.end()) found.push_back(use->second);
  }
  return found;
}

void Dependants::forget(const std::string& prefix) {
  std::erase_if(uses_, [&](const auto& entry) { return entry.first == prefix || entry.second.contains(prefix); });
}

}  // namespace rpathfix::repair
