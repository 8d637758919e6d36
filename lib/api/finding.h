#pragma once

#include <string>
#include <vector>

#include "diagnose/diagnosis.h"
#include "diagnose/text/text_finding.h"
#include "repair/dependants.h"
#include "report/reported.h"
#include "rpathfix/report.h"

namespace rpathfix::api {

std::vector<Finding> findings_of(const scan::ActivatedEnv& env, const std::vector<report::ReportedFinding>& all,
                                 const std::string& archive = {});

/// The same for report::reported_findings().
std::vector<Finding> findings_of(const diagnose::Diagnosis& diagnosis, const Options& options,
                                 repair::DependantEnvs* dependants = nullptr);

Finding finding_of(const diagnose::TextFinding& found, const scan::Machine& machine);

Cure cure_of(const cure::Cure& way);

/// The same finding with other cures, and more sentences.
Finding with_cures(const Finding& finding, std::vector<Cure> cures, const std::vector<std::string>& details);

const cure::Cure& way_of(const Cure& cure);

const cure::Ids& requests_of(const Finding& finding);

/// Throws `bad-option` for a finding that is not the report's own.
repair::Keys failures_of(const std::vector<Finding>& chosen, const Report& report);

bool has_errors(const std::vector<Finding>& findings);

}  // namespace rpathfix::api
