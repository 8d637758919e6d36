#pragma once

#include <string>
#include <vector>

#include "cure/cure.h"
#include "cure/difference.h"
#include "diagnose/description.h"
#include "repair/fixability.h"

namespace rpathfix::report {

using installers::Words;

/// A finding as the user is told of it. It may stand for several that one transaction caused.
struct ReportedFinding {
  diagnose::Finding finding;  ///< The chief one, with what all of them affect.
  diagnose::Description description;
  cure::Cures cures;
  repair::Fixability fixability;
  cure::Ids requests;  ///< Of all of them.
  repair::Keys failures;
};

/// Investigates the findings, folds those of one transaction, and finds their repairs and cures. What a plan leaves is
/// tried with that plan's `dependants`, so that it promises no repair that the plan refused.
std::vector<ReportedFinding> reported_findings(const diagnose::Diagnosis& diagnosis, const Options& options,
                                               repair::DependantEnvs* dependants = nullptr);

/// Findings of one cause that have been investigated, as one, with no cures yet. It puts the chief one first.
ReportedFinding folded(const scan::ActivatedEnv& env, std::vector<diagnose::Finding>& findings);

}  // namespace rpathfix::report
