#include "env/records/package_changes.h"

#include <map>

#include <fmt/format.h>

#include "env/settings/channel.h"

namespace rpathfix::env {
namespace {

/// Those that the other list does not have, with the same record.
std::vector<const Package*> only_in(const std::vector<InstalledBuild>& builds,
                                    const std::vector<InstalledBuild>& others) {
  std::map<std::string, std::int64_t> times;
  for (const InstalledBuild& other : others) times.emplace(other.package.dist(), other.mtime);
  std::vector<const Package*> found;
  for (const InstalledBuild& build : builds) {
    const auto other = times.find(build.package.dist());
    if (other == times.end() || other->second != build.mtime) found.push_back(&build.package);
  }
  return found;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-unchecked-optional-access): one side is set
const std::string& BuildChange::name() const { return after ? after->name : before->name; }

bool BuildChange::is_reinstall() const {
  if (!before || !after || before->dist() != after->dist()) return false;
  return (before->channel.empty() || after->channel.empty() || is_same_channel(before->channel, after->channel)) &&
         (before->subdir.empty() || after->subdir.empty() || before->subdir == after->subdir);
}

std::vector<InstalledBuild> installed_builds(const Environment& environment) {
  std::vector<InstalledBuild> builds;
  for (const Package* package : environment.packages().all()) {
    if (!is_conda_package(package)) continue;
    builds.push_back({*package, environment.disk().stat(environment.disk().resolve(package->record).path).value.mtime});
  }
  return builds;
}

std::vector<BuildChange> changes_between(const std::vector<InstalledBuild>& before,
                                         const std::vector<InstalledBuild>& after) {
  std::map<std::string, BuildChange> by_name;
  for (const Package* package : only_in(before, after)) by_name[package->name].before = *package;
  for (const Package* package : only_in(after, before)) by_name[package->name].after = *package;
  std::vector<BuildChange> changes;
  changes.reserve(by_name.size());
  for (auto& [name, change] : by_name) changes.push_back(std::move(change));
  return changes;
}

std::string in_words(const BuildChange& change) {
  const std::optional<Package>& before = change.before;
  const std::optional<Package>& after = change.after;
  if (!before || !after) {
    const Package only = before ? *before : after.value_or(Package());
    return fmt::format("{} {} {}", before ? "removed" : "added", only.name, only.version);
  }
  if (change.is_reinstall()) return fmt::format("reinstalled {} {}", after->name, after->version);
  return fmt::format("replaced {} {} with {}", after->name, before->version,
                     before->version == after->version ? "another build" : after->version);
}

}  // namespace rpathfix::env
