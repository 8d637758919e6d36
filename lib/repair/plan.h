#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "diagnose/diagnosis.h"
#include "journal/change.h"
#include "repair/dependants.h"
#include "repair/planner.h"

namespace rpathfix::repair {

/// What a plan is to repair.
struct Request {
  bool unsafe = false;
  std::optional<Keys> only = {};  ///< These failures and those that their repair uncovers; by default, all.
};

/// The repair of some environments on one machine, proved as a whole.
struct Plan {
  struct Part {
    diagnose::Diagnosis diagnosis;           ///< What it started from.
    std::vector<journal::Change> changes;    ///< By path.
    std::set<std::string> risks;             ///< Of the unsafe changes.
    std::set<std::string> altered_packages;  ///< Those whose files it makes differ from their records.
    std::size_t roots = 0;                   ///< How many of its programs and modules were simulated to prove it.
    std::set<std::string> dependants;        ///< The other environments that were simulated too.
    diagnose::Diagnosis remaining;           ///< With the changes of every part.
  };

  std::vector<Part> parts;  ///< One for each diagnosis.
  Request request;
};

/// Those of a run's environments, to pass to plan_for() and then to fixability_of().
DependantEnvs dependants_of_run(const std::vector<diagnose::Diagnosis>& diagnoses);

/// A frozen environment among several is left as it is, and for one alone that would change this throws `frozen`.
/// It throws `changed` if a path that is to be written has come or gone since it was diagnosed.
Plan plan_for(const std::vector<diagnose::Diagnosis>& diagnoses, const Request& request, DependantEnvs& dependants);

/// The packages that list a path, as the journal names them.
std::vector<std::string> owners_of(const env::Environment& environment, const std::string& path);

}  // namespace rpathfix::repair
