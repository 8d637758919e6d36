#include "repair/dependants.h"

#include <memory>
#include <set>
#include <utility>

#include "base/lists.h"
#include "base/path.h"
#include "env/formats/reading.h"
#include "env/places/venvs.h"
#include "fs/tolerant_view.h"
#include "scan/survey.h"

namespace rpathfix::repair {
namespace {

/// The host, the architecture and this shell's DYLD_* variables belong to the environment that the user is in.
scan::Setup setup_for_others(scan::Setup setup) {
  setup.host.clear();
  setup.no_host = false;
  setup.dyld.arch.clear();
  std::erase_if(setup.inherited, [](const auto& variable) { return variable.first.starts_with("DYLD_"); });
  setup.dyld.check_symbols = setup.dyld.check_signatures = false;
  return setup;
}

std::map<std::string, DependantEnv> uses_by(const scan::Machine& ours, const std::string& prefix) {
  // A machine of its own, so that what is read of another environment is not kept. If that turns out to be a
  // dependant, its roots are read again for the proof.
  const auto machine =
      std::make_shared<scan::Machine>(fs::tolerant_view(ours.disk().view()), setup_for_others(ours.setup()));
  const scan::ActivatedEnv env(machine, prefix);
  std::map<std::string, DependantEnv> uses;
  scan::survey(env, {}, [&](const scan::Root& root, const dyld::Trace& trace) {
    std::set<const env::Environment*> used;
    for (const std::string& folder : folders_touched(env.disk(), root, trace)) {
      used.insert(machine->environment_holding(folder));
    }
    for (const env::Environment* home : used) {
      if (home == nullptr || home == &env.environment()) continue;
      uses.try_emplace(home->prefix(), DependantEnv{prefix, env.settings()}).first->second.roots.push_back(root);
    }
  });
  return uses;
}

}  // namespace

std::set<std::string> folders_touched(const fs::Disk& disk, const scan::Root& root, const dyld::Trace& trace) {
  std::set<std::string> folders = {std::string(path::parent(root.path))};
  for (const dyld::Search& search : trace.searches) {
    if (search.target) folders.emplace(path::parent(trace.images[*search.target].path));
    for (const dyld::Attempt& attempt : search.attempts) {
      const fs::Resolved& end = disk.resolve(attempt.path);
      folders.emplace(path::parent(end.path));
      for (const std::string& hop : end.links) folders.emplace(path::parent(hop));
    }
  }
  return folders;
}

DependantEnvs::DependantEnvs(std::vector<std::string> run) : run_(std::move(run)) {}

const std::vector<std::string>& DependantEnvs::candidates_for(const scan::ActivatedEnv& env) {
  const auto [place, is_new] = candidates_.try_emplace(env.prefix());
  if (is_new) {
    if (!first_) first_ = env.beside(env.prefix());
    const fs::Disk& disk = first_->disk();
    std::vector<std::string> all = run_;
    append(all, env.neighbours());
    append(all, env::venvs_made_from(disk, env.machine().variables(), env.settings().cwd, env.prefix()));
    place->second = env::real_folders(disk, all);
    std::erase(place->second, env.prefix());
  }
  return place->second;
}

std::vector<DependantEnv> DependantEnvs::of(const scan::ActivatedEnv& env) {
  std::vector<DependantEnv> found;
  for (const std::string& prefix : candidates_for(env)) {
    if (!uses_.contains(prefix)) uses_.emplace(prefix, uses_by(env.machine(), prefix));
    const Uses& uses = uses_.at(prefix);
    if (const auto use = uses.find(env.prefix()); use != uses.end()) found.push_back(use->second);
  }
  return found;
}

void DependantEnvs::forget(const std::string& prefix) {
  std::erase_if(uses_, [&](const auto& entry) { return entry.first == prefix || entry.second.contains(prefix); });
}

}  // namespace rpathfix::repair
