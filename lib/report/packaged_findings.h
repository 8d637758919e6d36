#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "report/reported.h"

namespace rpathfix::report {

/// What a package's maintainer is told. The cure is a change to the recipe, so there are no commands.
struct PackagedFindings {
  std::vector<ReportedFinding> findings;  ///< Errors first. They refer to the environments that were given.
  std::vector<std::string> notes;
  std::size_t checked = 0;
  std::size_t ignored = 0;
};

/// Judges the results of scan::on_users_macs(), on the target macOS and on the oldest that the package declares.
/// `on_builder` is the diagnosis of files that are installed. What it has is then left out, and the rest are warnings.
PackagedFindings packaged_findings(const std::vector<scan::ActivatedEnvPtr>& envs,
                                   const diagnose::Diagnosis* on_builder = nullptr);

}  // namespace rpathfix::report
