#include "cure/client_damage.h"

#include <algorithm>

#include "base/lists.h"
#include "base/path.h"
#include "env/places/locations.h"
#include "env/records/requirements.h"
#include "scan/quirks.h"
#include "scan/survey.h"

namespace rpathfix::cure {
namespace {

bool is_part_of_client(const std::string& path) {
  return scan::has_quirk(path, scan::Quirk::needed_by_conda) || scan::has_quirk(path, scan::Quirk::part_of_mamba);
}

/// Only a few folders are listed, since the root of an installation may be very large.
std::vector<std::string> files_of_client(const scan::ActivatedEnv& root) {
  std::vector<std::string> files = {root.environment().python(), path::join(root.prefix(), "bin/mamba")};
  for (const std::string& site : root.environment().site_packages()) {
    for (const std::string& folder : {site, path::join(path::parent(site), "lib-dynload")}) {
      for (const fs::Entry& entry : root.disk().list(folder)) {
        const std::string below = path::join(folder, entry.name);
        if (entry.type != fs::FileType::folder && is_part_of_client(below)) files.push_back(below);
        if (entry.type == fs::FileType::folder && is_part_of_client(below + "/"))
          append(files, scan::Inventory(root.machine(), below).files());
      }
    }
  }
  return files;
}

}  // namespace

ClientDamage damage_from(const std::vector<std::string>& failing) {
  const auto any_has = [&](scan::Quirk quirk) {
    return std::ranges::any_of(failing, [&](const std::string& file) { return scan::has_quirk(file, quirk); });
  };
  if (any_has(scan::Quirk::needed_by_conda) || any_has(scan::Quirk::loaded_by_conda)) return ClientDamage::client;
  return any_has(scan::Quirk::part_of_mamba) ? ClientDamage::solver : ClientDamage::none;
}

ClientDamage client_damage_of(const scan::ActivatedEnv& env, const env::Environment& target) {
  const std::string prefix = env::root_of(target.prefix());
  if (!env::is_root(env.disk(), prefix)) return ClientDamage::none;
  const scan::ActivatedEnvPtr root = env.beside(prefix);
  scan::Scope scope;
  for (const std::string& file : files_of_client(*root)) {
    const fs::Resolved& real = env.disk().resolve(file);
    if (std::optional<scan::Root> found = real.is_file() ? scan::root_for(*root, real.path, true) : std::nullopt) {
      scope.roots.push_back(std::move(*found));
    }
  }
  std::vector<std::string> failing;
  const scan::Survey survey = scope.whole() ? scan::Survey() : scan::survey(*root, scope);
  for (const scan::Fault& fault : survey.faults) {
    if (fault.severity != scan::Severity::error) continue;
    for (const std::size_t position : fault.roots) failing.push_back(survey.roots[position].path);
  }

  const std::string& python = root->environment().python();
  const bool python_fails = python.empty() ? env::installed_package(root->environment(), "python") != nullptr
                                           : std::ranges::count(failing, python) > 0;
  const ClientDamage damage = python_fails ? ClientDamage::client : damage_from(failing);
  if (env.disk().resolve(path::join(prefix, "bin/conda")).is_file()) return damage;
  // With no conda, only what stops mamba matters.
  const auto stops_mamba = [](const std::string& file) { return scan::has_quirk(file, scan::Quirk::part_of_mamba); };
  return std::ranges::any_of(failing, stops_mamba) ? ClientDamage::solver : ClientDamage::none;
}

bool python_cannot_start(const scan::Machine& machine, const env::Environment& environment) {
  const macho::Slice* python = machine.slice(path::join(environment.prefix(), "bin/python"), "");
  return python == nullptr || python->layout.damage;
}

}  // namespace rpathfix::cure
