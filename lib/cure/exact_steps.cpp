// No client can be handed a plan. A list of URLs comes nearest, but it reinstalls nothing and loses the credentials of
// a private channel. So each build is named exactly, with --no-deps: the client still solves, and then keeps only what
// was named. If a channel has changed meanwhile, it does the same or fails.
//
// Builds that are new, builds that are reinstalled and packages that go take a command each, since mamba's
// --force-reinstall ignores the version that it is given.
#include "cure/exact_steps.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/lists.h"
#include "cure/client_damage.h"
#include "cure/commands.h"
#include "env/places/locations.h"
#include "env/records/requirements.h"
#include "env/settings/channel.h"
#include "package/local_packages.h"

namespace rpathfix::cure {
namespace {

using env::BuildChange;

bool is_same_dist(const BuildChange& change) {
  return change.before && change.after && change.before->dist() == change.after->dist();
}

/// Removing a package deletes even the files that another has since written over, as when a package was split.
bool must_remove_first(const scan::ActivatedEnv& env, const std::vector<BuildChange>& changes,
                       const Commands& commands) {
  std::set<std::string> leaving;
  for (const BuildChange& change : changes) {
    const Package* installed = change.after ? nullptr : env::installed_package(env.environment(), change.name());
    if (installed == nullptr) continue;
    for (const env::RecordedFile& file : env.environment().packages().files(*installed)) leaving.insert(file.path);
  }
  if (leaving.empty()) return false;
  const package::LocalPackages local(env.disk(), env.cache(), {});
  // conda may need what is removed from its own environment, so there it takes evidence.
  const bool may_stop_client = commands.program() != "micromamba" && env::is_root(env.disk(), env.prefix());
  return std::ranges::any_of(changes, [&](const BuildChange& change) {
    if (!change.after) return false;
    const std::vector<package::LocalPackage> copies = local.copies_of(*change.after);
    if (copies.empty()) return !may_stop_client;
    return std::ranges::any_of(local.with_files(copies.front()).files,
                               [&](const env::RecordedFile& file) { return leaving.contains(file.path); });
  });
}

Steps with_removal(Steps installs, const scan::ActivatedEnv& env, const std::vector<BuildChange>& changes,
                   const Commands& commands) {
  Words names;
  for (const BuildChange& change : changes) {
    if (!change.after) names.push_back(change.name());
  }
  const Steps removal = commands.remove_only(names);
  installs.insert(must_remove_first(env, changes, commands) ? installs.begin() : installs.end(), removal.begin(),
                  removal.end());
  return installs;
}

/// "conda-forge::" if the request named the package so.
std::string qualifier_in(const Request& request, const std::string& name) {
  const auto spec = std::ranges::find(request.specs, name, env::name_in_spec);
  const std::size_t colons = spec == request.specs.end() ? std::string::npos : spec->rfind("::");
  return colons == std::string::npos ? "" : spec->substr(0, colons + 2);
}

}  // namespace

Steps steps_to_make(const scan::ActivatedEnv& env, const std::vector<BuildChange>& changes, const Request& request) {
  Words installed;
  Words reinstalled;
  // For a new python, the client links the noarch packages again by itself.
  const bool has_new_python = std::ranges::any_of(
      changes, [](const BuildChange& change) { return change.name() == "python" && !is_same_dist(change); });
  for (const BuildChange& change : changes) {
    if (!change.after) continue;
    const std::string qualifier = qualifier_in(request, change.name());
    if (!is_same_dist(change) || !qualifier.empty()) {
      installed.push_back(qualifier + env::exact_spec(*change.after));
    } else if (!has_new_python || !change.before || !change.before->is_noarch_python) {
      reinstalled.push_back(env::exact_spec(*change.after));
    }
  }
  const Commands commands(env.environment(), env.machine().variables(), request.client_damage);
  Steps installs = commands.install_only(installed, request);
  append(installs, commands.reinstall_only(reinstalled, request));
  return with_removal(std::move(installs), env, changes, commands);
}

Steps way_back_from(const scan::ActivatedEnv& after, const env::Environment& spelt_for,
                    const std::vector<BuildChange>& changes) {
  const Commands commands(spelt_for, after.machine().variables(), client_damage_of(after, after.environment()));
  std::vector<BuildChange> reversed;
  std::map<std::string, Request> by_subdir;
  for (const BuildChange& change : changes) {
    if (change.is_reinstall()) continue;
    reversed.push_back({change.after, change.before});
    if (!change.before) continue;
    const Package& old = *change.before;
    const std::string subdir =
        commands.must_be_told(old.subdir, change.after ? change.after->subdir : "") ? old.subdir : "";
    Request& request = by_subdir.try_emplace(subdir, Request{.subdir = subdir}).first->second;
    request.specs.push_back((is_same_dist(change) ? commands.qualifier_for(old.channel_argument, old.subdir) : "") +
                            env::exact_spec(old));
    request.channels.push_back(old.channel_argument);
  }
  Steps installs;
  for (const auto& [subdir, request] : by_subdir) append(installs, commands.install_only(request.specs, request));
  Steps steps = with_removal(std::move(installs), after, reversed, commands);
  const auto lost_python = [](const BuildChange& change) { return change.name() == "python" && !change.after; };
  if (std::ranges::any_of(changes, lost_python) && commands.needs_python())
    steps.insert(steps.begin(), stand_in_for_python(after.prefix()));
  return steps;
}

}  // namespace rpathfix::cure
