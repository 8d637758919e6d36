#pragma once

#include <string>
#include <vector>

#include "env/records/package_changes.h"
#include "package/client_plan.h"
#include "report/reported.h"
#include "scan/env_selector.h"

namespace rpathfix::report {

/// One package of a client's plan.
struct PlannedChange {
  env::BuildChange change;
  bool is_requested = false;  ///< It is installed because the user asked for it.
};

/// What a client's plan would do to one environment.
struct Preview {
  scan::ActivatedEnvPtr before;
  scan::ActivatedEnvPtr after;
  std::vector<PlannedChange> changes;     ///< By name.
  std::vector<ReportedFinding> findings;  ///< The new ones, of `after`. All the errors are one.
  std::vector<ReportedFinding> mended;    ///< Of `before`.
  cure::Ids mended_requests;
  Words unseen;  ///< Packages that are not downloaded, sorted.
  installers::Steps way_back;
  std::vector<std::string> notes;
};

/// Says of each change whether the user asked for its package. `environment` is as it was before them.
std::vector<PlannedChange> with_requests(const env::Environment& environment, std::vector<env::BuildChange> changes);

/// Throws `not-found` or `bad-option` if it cannot tell which environment the plans are for.
Preview preview(const scan::EnvSelector& envs, const std::vector<package::ClientPlan>& plans);

}  // namespace rpathfix::report
