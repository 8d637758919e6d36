#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "repair/dependants.h"
#include "repair/draft.h"
#include "scan/roots/root.h"

namespace rpathfix::repair {

/// What no remedy may harm.
struct Guarded {
  std::vector<scan::Root> roots;  ///< Of the environment that is being repaired.
  std::vector<DependantEnv> dependants = {};
};

/// Remedies that have passed a simulation together.
struct Verified {
  std::vector<const Remedy*> remedies;  ///< For each task, or null where none passed. They point into the tasks.
  Draft draft;
  scan::ActivatedEnvPtr repaired = {};  ///< The environment with the draft, unless that has no files.
  /// By task: a program or module of another environment that one of its remedies would harm.
  std::map<std::size_t, std::string> harmed_dependants;
};

/// Picks for each task the first remedy that ends its failures, with their symbols bound, and does no harm.
Verified verify(const scan::ActivatedEnv& env, std::vector<Task>& tasks, const Guarded& guarded, VerifyMode mode);

}  // namespace rpathfix::repair
