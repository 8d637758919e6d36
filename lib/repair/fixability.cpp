#include "repair/fixability.h"

#include <algorithm>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "repair/tasks.h"

namespace rpathfix::repair {
namespace {

using diagnose::Finding;

using Fix = Fixability::Fix;

Keys keys_in(const diagnose::Diagnosis& diagnosis) {
  Keys keys;
  for (const Finding& finding : diagnosis.findings) {
    keys.merge(keys_of(finding));
    // A file that only had a warning may fail by now.
    for (const std::string& path : finding.paths) keys.insert(key_of(finding, path));
  }
  return keys;
}

Keys those_in(Keys keys, const Keys& left) {
  std::erase_if(keys, [&](const std::string& key) { return !left.contains(key); });
  return keys;
}

/// The files that fail for an error which they did not meet before.
std::set<std::string> broken_anew(const diagnose::Diagnosis& after, const diagnose::Diagnosis& before) {
  std::set<std::pair<std::string, std::string>> known;
  for (const Finding& finding : before.findings) {
    for (const std::string& file : finding.affected) known.emplace(key_of(finding, finding.evidence.library), file);
  }
  std::set<std::string> files;
  for (const Finding& finding : after.findings) {
    for (const std::string& file :
         finding.severity == scan::Severity::error ? finding.affected : std::vector<std::string>()) {
      if (!known.contains({key_of(finding, finding.evidence.library), file})) files.insert(file);
    }
  }
  return files;
}

std::string risk_of(const Keys& keys, const Planner& planner) {
  std::vector<std::string> risks;
  for (const std::string& key : keys) {
    const auto [first, last] = planner.risks().equal_range(key);
    for (auto risk = first; risk != last; ++risk) risks.push_back(risk->second);
  }
  sort_unique(risks);
  return risks.empty() ? "it comes with the unsafe repair of another problem" : text::join(risks, ", and ");
}

void add_refusal(Refusal& to, const Refusal& more) {
  if (to.reason.empty()) to.reason = more.reason;
  if (to.without_room.empty()) to.without_room = more.without_room;
  if (to.harmed.empty()) to.harmed = more.harmed;
}

Refusal refusal_for(const Keys& keys, const Planner& planner) {
  Refusal all;
  for (const std::string& key : keys) {
    if (const auto found = planner.refusals().find(key); found != planner.refusals().end())
      add_refusal(all, found->second);
  }
  add_refusal(all, {"one plan does not have enough rounds to finish it"});
  return all;
}

/// Renewing an ad hoc signature changes no search and no symbol, so it needs no simulation. It is all that is wrong
/// with an environment that was installed off a Mac.
std::optional<std::vector<Fixability>> fixability_by_signing(const diagnose::Diagnosis& diagnosis) {
  const auto is_signature = [](const Finding& finding) {
    return finding.evidence.outcome == dyld::Outcome::bad_signature;
  };
  if (!std::ranges::all_of(diagnosis.findings, is_signature)) return std::nullopt;
  std::vector<Task> tasks = tasks_for(diagnosis, RemedyScope::in_place);
  const auto only_signs = [](const Task& task) {
    return task.remedies.size() == 1 && task.remedies.front().steps.front().kind == Step::Kind::edit;
  };
  if (tasks.size() != diagnosis.findings.size() || !std::ranges::all_of(tasks, only_signs)) return std::nullopt;
  const Verified verified = verify(*diagnosis.env, tasks, {}, VerifyMode::forecast);
  if (std::ranges::count(verified.remedies, nullptr) > 0) return std::nullopt;
  return std::vector(tasks.size(), Fixability{.fix = Fix::safe});
}

std::vector<Fixability> fixability_by_planning(const diagnose::Diagnosis& diagnosis, DependantEnvs* dependants) {
  Planner planner(diagnosis, dependants);
  planner.repair(false);
  const Keys after_safe = keys_in(planner.remaining());
  const std::set<std::string> still_broken = broken_anew(planner.remaining(), diagnosis);
  planner.repair(true);
  const Keys after_unsafe = keys_in(planner.remaining());

  std::vector<Fixability> all;
  for (const Finding& finding : diagnosis.findings) {
    const Keys keys = keys_of(finding);
    const Keys without_safe = those_in(keys, after_safe);
    const Keys without_any = those_in(keys, after_unsafe);
    if (const std::string_view reason = why_beyond_repair(diagnosis, finding); !reason.empty()) {
      all.push_back({.refusal = {std::string(reason)}});
    } else if (without_safe.empty()) {
      const auto is_broken = [&](const std::string& file) { return still_broken.contains(file); };
      all.push_back({.fix = Fix::safe, .leaves_broken = std::ranges::any_of(finding.affected, is_broken)});
    } else if (without_any.empty()) {
      all.push_back({.fix = Fix::unsafe, .risk = risk_of(without_safe, planner)});
    } else {
      const bool partly = without_safe.size() < keys.size();
      all.push_back({.partly = partly, .refusal = refusal_for(without_any, planner)});
    }
  }
  return all;
}

}  // namespace

std::vector<Fixability> fixability_of(const diagnose::Diagnosis& diagnosis, DependantEnvs* dependants) {
  if (diagnosis.findings.empty()) return {};
  std::optional<std::vector<Fixability>> by_signing =
      dependants == nullptr ? fixability_by_signing(diagnosis) : std::nullopt;
  std::vector<Fixability> all = by_signing ? std::move(*by_signing) : fixability_by_planning(diagnosis, dependants);
  if (!diagnosis.env->environment().frozen()) return all;
  for (Fixability& one : all) {
    if (one.fix != Fix::none || one.partly) one = {.is_frozen = true};
  }
  return all;
}

Fixability joint_fixability(const std::vector<Fixability>& parts) {
  Fixability all{.fix = Fix::safe};
  std::vector<std::string> risks;
  for (const Fixability& part : parts) {
    all.fix = std::min(all.fix, part.fix);
    all.partly |= part.partly || part.fix == Fix::safe;
    all.is_frozen |= part.is_frozen;
    all.leaves_broken |= part.leaves_broken;
    if (!part.risk.empty()) risks.push_back(part.risk);
    add_refusal(all.refusal, part.refusal);
  }
  all.partly &= all.fix == Fix::none;
  sort_unique(risks);
  if (all.fix == Fix::unsafe) all.risk = text::join(risks, ", and ");
  return all;
}

std::string refusal_in_words(const Fixability& fixability, const std::string& prefix) {
  if (fixability.fix != Fix::none) return {};
  if (fixability.is_frozen) return "The environment is frozen, so rpathfix will not repair it.";
  const Refusal& refusal = fixability.refusal;
  std::vector<std::string> sentences;
  if (!refusal.without_room.empty()) {
    sentences.push_back(fmt::format(
        "The header of {} has no room for the change, so it must be linked again with -headerpad_max_install_names.",
        path::shortened(refusal.without_room, prefix)));
  }
  if (!refusal.harmed.empty()) {
    sentences.push_back(
        fmt::format("rpathfix will not repair it, since {}, in another environment, relies on the files as they are.",
                    refusal.harmed));
  }
  if (!sentences.empty()) return text::join(sentences, " ");
  return fmt::format("No change to a file repairs {}, since {}.", fixability.partly ? "all of it" : "it",
                     refusal.reason);
}

}  // namespace rpathfix::repair
