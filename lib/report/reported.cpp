#include "report/reported.h"

#include <algorithm>
#include <map>
#include <span>

#include <fmt/format.h>

#include "base/limits.h"
#include "base/lists.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cure/cures.h"
#include "diagnose/finding_writer.h"
#include "diagnose/investigation.h"

namespace rpathfix::report {
namespace {

using diagnose::Finding;
using Fix = repair::Fixability::Fix;

/// Equal for the errors of one cause; "" for a finding that stands alone.
std::string cause_key(const Finding& finding) {
  const diagnose::PackageEvidence& packages = finding.packages;
  if (finding.severity != scan::Severity::error) return {};
  if (packages.cause.revision != nullptr) {
    return fmt::format("{} {}", packages.cause.revision - packages.conda_home->history().revisions().data(),
                       packages.conda_home->prefix());
  }
  // With no history to say so, the same unmet requirements show it.
  Words names;
  for (const env::Requirement& violated : packages.cause.violations) names.push_back(violated.spec.name);
  sort_unique(names);
  return text::join(names, " ");
}

/// How much of what the user installed it breaks, and then how much at all.
std::pair<std::ptrdiff_t, std::size_t> weight_of(const scan::ActivatedEnv& env, const Finding& finding) {
  std::map<const env::Package*, bool> requested;
  const auto is_wanted = [&](const std::string& path) {
    const env::Package* owner = env.owner(path);
    if (owner == nullptr) return true;
    const auto [known, is_new] = requested.try_emplace(owner);
    if (is_new) known->second = env::is_requested(env.home_of(path), *owner);
    return known->second;
  };
  return {std::ranges::count_if(finding.affected, is_wanted), finding.affected.size()};
}

bool is_repaired(const ReportedFinding& reported) {
  return reported.fixability.fix == Fix::safe && !reported.fixability.leaves_broken;
}

void put_chief_first(const scan::ActivatedEnv& env, std::vector<Finding>& findings) {
  if (findings.size() < 2) return;
  std::vector<std::pair<std::ptrdiff_t, std::size_t>> weights;
  weights.reserve(findings.size());
  for (const Finding& finding : findings) weights.push_back(weight_of(env, finding));
  const auto chief = findings.begin() + (std::ranges::max_element(weights) - weights.begin());
  std::rotate(findings.begin(), chief, chief + 1);
}

}  // namespace

ReportedFinding folded(const scan::ActivatedEnv& env, std::vector<Finding>& findings) {
  put_chief_first(env, findings);
  ReportedFinding reported{.finding = findings.front(),
                           .requests = cure::request_ids_of(env, findings.front()),
                           .failures = repair::keys_of(findings.front())};
  diagnose::PackageEvidence& packages = reported.finding.packages;
  for (const Finding& other : std::span(findings).subspan(1)) {
    append(reported.finding.affected, other.affected);
    reported.requests.merge(cure::request_ids_of(env, other));
    reported.failures.merge(repair::keys_of(other));
    if (other.packages.conda_home != packages.conda_home) continue;
    append(packages.cause.violations, other.packages.cause.violations);
    for (const env::Event& event : other.packages.cause.events) {
      if (std::ranges::count(packages.cause.events, event.change, &env::Event::change) == 0)
        packages.cause.events.push_back(event);
    }
  }
  sort_unique(reported.finding.affected);
  reported.description = diagnose::describe(env, reported.finding);

  constexpr std::size_t most_told = 3;
  std::vector<std::string>& sentences = reported.description.sentences;
  for (const Finding& other : std::span(findings).subspan(1, std::min(findings.size() - 1, most_told))) {
    sentences.push_back(fmt::format("From the same cause, {}.", diagnose::describe(env, other).message));
  }
  if (findings.size() > most_told + 1)
    sentences.push_back(
        fmt::format("It also causes {}.", text::count(findings.size() - most_told - 1, "more failure")));
  return reported;
}

std::vector<ReportedFinding> reported_findings(const diagnose::Diagnosis& diagnosis, const Options& options,
                                               repair::DependantEnvs* dependants) {
  struct Group {
    std::vector<Finding> findings;
    std::vector<repair::Fixability> fixabilities;
  };
  if (diagnosis.findings.empty()) return {};
  std::vector<repair::Fixability> fixabilities;
  const auto forecast = [&] { fixabilities = repair::fixability_of(diagnosis, dependants); };
  std::vector<Finding> findings = diagnosis.findings;
  const auto investigate = [&] {
    for (Finding& finding : findings) diagnose::investigate(*diagnosis.env, finding);
  };
  parallel_pair(diagnosis.env->machine().setup().jobs, forecast, investigate);

  std::vector<Group> groups;
  std::map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < fixabilities.size(); ++i) {
    Finding& finding = findings[i];
    const std::string key = cause_key(finding);
    const std::size_t position = key.empty() ? groups.size() : positions.try_emplace(key, groups.size()).first->second;
    groups.resize(std::max(groups.size(), position + 1));
    groups[position].findings.push_back(std::move(finding));
    groups[position].fixabilities.push_back(fixabilities[i]);
  }

  std::vector<ReportedFinding> all;
  std::map<const diagnose::Rule*, std::size_t> repaired;
  for (Group& group : groups) {
    ReportedFinding& reported = all.emplace_back(folded(*diagnosis.env, group.findings));
    reported.fixability = repair::joint_fixability(group.fixabilities);
    if (!diagnosis.fix_arguments && (reported.fixability.fix != Fix::none || reported.fixability.partly)) {
      reported.fixability = {.refusal = {"only the pasted error shows it"}};
    }
    if (is_repaired(reported)) ++repaired[reported.finding.rule];
  }
  cure::PackageSimulator simulator(diagnosis);
  for (std::size_t i = 0; i < all.size(); ++i) {
    ReportedFinding& reported = all[i];
    const bool is_one_of_many = is_repaired(reported) && repaired[reported.finding.rule] > limits::findings_told_apart;
    reported.cures = cure::cures_for(simulator, groups[i].findings, reported.description.advice, reported.fixability,
                                     options, is_one_of_many);
  }
  return all;
}

}  // namespace rpathfix::report
