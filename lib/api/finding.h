#pragma once

#include <string>
#include <vector>

#include "diagnose/diagnosis.h"
#include "explain/text_only.h"
#include "repair/dependants.h"
#include "report/reported.h"
#include "rpathfix/report.h"

namespace rpathfix::api {

std::vector<Finding> findings_of(const scan::ActivatedEnv& env, const std::vector<cure::ReportedFinding>& all,
                                 const std::string& archive = {});

/// The same for cure::reported_findings().
std::vector<Finding> findings_of(const diagnose::Diagnosis& diagnosis, const std::vector<std::string>& target_flags,
                                 repair::DependantEnvs* dependants = nullptr);

Finding finding_of(const explain::TextOnlyFinding& found);

const cure::Cure& way_of(const Cure& cure);

const cure::Ids& requests_of(const Finding& finding);

/// Throws `bad-option` for a finding that is not the report's own.
repair::Keys failures_of(const std::vector<Finding>& chosen, const Report& report);

bool has_errors(const std::vector<Finding>& findings);

}  // namespace rpathfix::api
