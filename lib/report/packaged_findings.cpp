#include "report/packaged_findings.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "base/lists.h"
#include "base/text.h"
#include "diagnose/investigation.h"
#include "diagnose/rule.h"
#include "dyld/profile.h"
#include "scan/packaged/packaged_roots.h"

namespace rpathfix::report {
namespace {

diagnose::Diagnosis diagnose_packaged(const scan::ActivatedEnvPtr& env) {
  return diagnose::diagnose(env, {.roots = scan::packaged_roots(*env), .files_alone = true});
}

/// The findings in the package's own files on the oldest macOS that it declares, if that is not the target. The rest of
/// the environment may have been solved for a later one.
std::vector<diagnose::Finding> findings_on_oldest_macos(const scan::ActivatedEnv& env) {
  const scan::Packaged& packaged = *env.packaged();
  if (!packaged.oldest_macos) return {};
  scan::Setup setup = env.machine().setup();
  setup.dyld.macos = std::max(*packaged.oldest_macos, dyld::Profile::releases().front());
  if (setup.dyld.macos >= env.settings().macos) return {};
  std::vector<diagnose::Finding> findings = diagnose_packaged(env.with_setup(std::move(setup))).findings;
  std::erase_if(findings, [&](const diagnose::Finding& finding) {
    // What a later macOS refuses has been found there.
    return !packaged.has(finding.path()) || finding.evidence.refused_from;
  });
  return findings;
}

std::vector<std::string> notes_on_requirements(const scan::ActivatedEnv& env) {
  const scan::Packaged& packaged = *env.packaged();
  if (!packaged.package || packaged.stands_alone) return {};
  std::vector<std::string> unmet;
  for (const env::Requirement& requirement : env::requirements_of(*packaged.package)) {
    if (env::is_violated(env.environment(), requirement)) unmet.push_back(requirement.text);
  }
  if (unmet.empty()) return {};
  return {fmt::format("{} requires {}, which {} does not meet. A client would change it first.", packaged.package->name,
                      text::listed(unmet, 6), env.prefix())};
}

class PackagedReport {
 public:
  explicit PackagedReport(const diagnose::Diagnosis* on_builder) : is_installed_(on_builder != nullptr) {
    if (on_builder == nullptr) return;
    for (const diagnose::Finding& finding : on_builder->findings) is_new(finding);
  }

  void judge(const scan::ActivatedEnvPtr& env) {
    diagnose::Diagnosis diagnosis = diagnose_packaged(env);
    for (diagnose::Finding& finding : diagnosis.findings) add(*env, std::move(finding), "");
    for (diagnose::Finding& finding : findings_on_oldest_macos(*env)) {
      add(*env, std::move(finding), "That is so on the oldest macOS that the package declares.");
    }
    result_.checked = std::max(result_.checked, diagnosis.roots.size());
    result_.ignored = std::max(result_.ignored, diagnosis.ignored);
    append(result_.notes, notes_on_requirements(*env));
    if (!diagnosis.left_to_dependencies.empty()) {
      result_.notes.push_back(fmt::format(
          "{} was taken to get {} from its dependencies. To check that, give an environment that has them with -p.",
          env->packaged()->package.value_or(env::Package()).name, text::listed(diagnosis.left_to_dependencies)));
    }
  }

  PackagedFindings result() && {
    std::ranges::stable_sort(result_.findings, std::greater(),
                             [](const ReportedFinding& reported) { return reported.finding.severity; });
    sort_unique(result_.notes);
    return std::move(result_);
  }

 private:
  bool is_new(const diagnose::Finding& finding) {
    return told_.emplace(finding.rule, finding.path(), finding.evidence.library).second;
  }

  void add(const scan::ActivatedEnv& env, diagnose::Finding finding, std::string_view remark) {
    if (!is_new(finding)) return;
    const bool loads_on_builder = is_installed_ && finding.severity == scan::Severity::error;
    if (loads_on_builder) finding.severity = scan::Severity::warning;
    diagnose::investigate(env, finding);
    if (env.packaged()->stands_alone) finding.packages.cause.violations.clear();
    ReportedFinding reported{.finding = finding, .description = diagnose::describe(env, finding)};
    std::vector<std::string>& remarks = reported.cures.remarks;
    if (!remark.empty()) remarks.emplace_back(remark);
    if (loads_on_builder) remarks.emplace_back("It passes on this machine, and would fail on a user's Mac.");
    if (finding.evidence.outcome == dyld::Outcome::wrong_architecture && !env.packaged()->platform.empty())
      remarks.push_back(fmt::format("The package says that it is for {}.", env.packaged()->platform));
    const bool is_own = env.packaged()->has(finding.path()) || env.packaged()->has(finding.evidence.requester);
    if (!is_own) remarks.emplace_back("The fault is in the environment, and not in this package.");
    if (is_own && !finding.rule->recipe_advice.empty())
      reported.cures.ways.push_back({.purpose = std::string(finding.rule->recipe_advice)});
    reported.fixability.refusal.reason =
        is_installed_ ? "the package has to be built again" : "an archive has to be built again";
    result_.findings.push_back(std::move(reported));
  }

  bool is_installed_;
  std::set<std::tuple<const diagnose::Rule*, std::string, std::string>> told_;
  PackagedFindings result_;
};

}  // namespace

PackagedFindings packaged_findings(const std::vector<scan::ActivatedEnvPtr>& envs,
                                   const diagnose::Diagnosis* on_builder) {
  PackagedReport report(on_builder);
  for (const scan::ActivatedEnvPtr& env : envs) report.judge(env);
  return std::move(report).result();
}

}  // namespace rpathfix::report
