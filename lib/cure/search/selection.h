#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cure/cure.h"
#include "env/records/package_changes.h"
#include "env/records/requirements.h"

namespace rpathfix::cure {

/// Some changes to the installed packages, as a search is trying them.
struct Selection {
  /// What each name becomes: another build, the installed package itself for a reinstall, or null to be removed.
  std::map<std::string, const Package*> builds;
  Words settled;  ///< The names that were chosen for the present failure, in order. None is chosen twice.
  const Package* uninstalled_wheel = nullptr;

  bool is_settled(const std::string& name) const { return std::ranges::count(settled, name) > 0; }
  Selection with(const std::string& name, const Package* build) const;
  /// Equal for the same changes, in whichever order they were chosen.
  std::string key() const;
};

/// What packages declare of each other, in one environment with a selection's changes.
class Declarations {
 public:
  /// The environment must outlive this.
  Declarations(const env::Environment& environment, const std::vector<std::string>& pins_in_settings);

  const Package* installed(const std::string& name) const { return env::installed_package(environment_, name); }
  /// Null if the name has no conda package.
  const Package* current(const Selection& selection, const std::string& name) const;

  /// The requirements that are not met, of a new build of `name` and on it. What was not met before, between two
  /// packages that stay, does not count: a channel may have patched it since.
  std::vector<const env::Requirement*> unmet(const Selection& selection, const std::string& name) const;
  /// The pin that a build would break, or null.
  const env::Requirement* pin_against(const Package& build) const;

  /// By name.
  std::vector<env::BuildChange> changes_in(const Selection& selection) const;

 private:
  const std::vector<env::Requirement>& requirements_of(const Package& package) const;
  bool is_new(const Selection& selection, const std::string& name) const;

  const env::Environment& environment_;
  std::multimap<std::string, env::Requirement> on_name_;  ///< Of the installed packages, and the pins.
  mutable std::map<const Package*, std::vector<env::Requirement>> of_build_;
};

}  // namespace rpathfix::cure
