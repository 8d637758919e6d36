#include "explain/collector.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "diagnose/ignoring.h"
#include "diagnose/names.h"
#include "diagnose/rule.h"
#include "dyld/search/shared_cache.h"
#include "explain/leads.h"
#include "explain/match.h"
#include "scan/hosts/python.h"

namespace rpathfix::explain {
namespace {

/// With the rule that its evidence points to.
Finding with_rule(Finding finding) {
  finding.rule = &diagnose::rule_for(finding.evidence);
  return finding;
}

}  // namespace

void Collector::note(std::string sentence) {
  if (noted_.insert(sentence).second) result_.notes.push_back(std::move(sentence));
}

void Collector::note_that_it_loads(const ActivatedEnv& env, const std::string& file) {
  note(fmt::format(
      "{} loads now. That failure no longer happens, in a simulation of macOS {} with the files as they are.",
      path::shortened(file, env.prefix()), env.settings().macos.str()));
  note("If you still see it, restart the program or kernel, and look for DYLD_* variables in its environment.");
}

bool Collector::is_ignored(const Finding& finding) const {
  const env::Environment* home = machine_.environment_holding(finding.path());
  return diagnose::is_ignored(machine_, home == nullptr ? "" : home->prefix(), finding);
}

bool Collector::accounts_for(const Finding& finding, const paste::LoaderError& error) const {
  return match_of(machine_.disk(), error, finding.faults) != Match::none;
}

void Collector::keep_relevant(Diagnosis& diagnosis, const std::vector<paste::LoaderError>& errors, bool all_settled) {
  const bool blames_system = all_settled && std::ranges::any_of(errors, [](const paste::LoaderError& error) {
                               return dyld::is_system_path(error.expected_in);
                             });
  std::size_t passed_over = 0;
  std::erase_if(diagnosis.findings, [&](const Finding& finding) {
    if (std::ranges::any_of(errors, [&](const paste::LoaderError& error) { return accounts_for(finding, error); }))
      return false;
    // It is why a system library lacks a symbol.
    if (finding.severity != Severity::error) return !(blames_system && finding.evidence.is_for_later_macos());
    passed_over += all_settled ? 1 : 0;
    return all_settled;
  });
  if (passed_over > 0 && !diagnosis.env->loose()) {
    note(fmt::format("There {} {} besides. See: {}", passed_over == 1 ? "is" : "are",
                     text::count(passed_over, "other problem"),
                     escape::command({"rpathfix", "check", "-p", diagnosis.env->prefix()})));
  }
}

bool Collector::is_inactive(const ActivatedEnv& env, const std::string& file) const {
  const auto is_here = [&](const std::string& prefix) { return env.disk().same_folder(prefix, env.prefix()); };
  if (active_.empty() || !env.may_be_repaired() || is_here(active_)) return false;
  const std::optional<env::Venv>& venv = machine_.environment(active_).venv();
  const bool is_shared = venv && (venv->system_site_packages || !scan::python::is_in_site_packages(file));
  return !is_shared || !is_here(venv->base_prefix);
}

void Collector::add(Diagnosis diagnosis, const std::string& failing_file) {
  if (is_inactive(*diagnosis.env, failing_file)) {
    Finding warning = with_rule(
        {.severity = Severity::warning, .paths = {diagnosis.env->prefix()}, .evidence = {.active_prefix = active_}});
    if (!is_ignored(warning)) diagnosis.findings.push_back(std::move(warning));
  }
  result_.diagnoses.push_back(std::move(diagnosis));
}

void Collector::add_unreached(const ActivatedEnv& env, const paste::LoaderError& error, const std::string& library) {
  const env::Package* owner = env.owner(library);
  TextFinding found{
      .finding = with_rule({.paths = {library}, .evidence = {.library = error.library, .lacks_rpath = true}}),
      .description = {.message = fmt::format("the program can't load because macOS is not told where {} is",
                                             path::leaf(library))},
      .prefix = env.prefix(),
      .package = owner == nullptr ? "" : owner->name};
  found.description.sentences = {
      fmt::format("The library is installed, as {}{}, and nothing in the environment asks for it.",
                  path::shortened(library, env.prefix()), owner == nullptr ? "" : " of " + diagnose::title_of(*owner)),
      "So the file that does is outside it, and has no rpath that leads there."};
  found.description.advice = {
      fmt::format("give that file the rpath {}, with `rpathfix edit -add_rpath FOLDER FILE`", path::parent(library))};
  if (!is_ignored(found.finding)) result_.text_only.push_back(std::move(found));
}

bool Collector::add_from_text(const paste::LoaderError& error) {
  std::vector<TextFinding> all = diagnose::read_text(error);
  const bool has_leads = add_leads(envs_, locator_, paste_, error, all.front());
  for (TextFinding& found : all) {
    const Finding& finding = found.finding;
    if (is_ignored(finding)) continue;
    const env::Environment* home = machine_.environment_holding(finding.path());
    if (const env::Package* owner = home == nullptr ? nullptr : home->packages().owner(finding.path()))
      found.package = owner->name;

    // An absent library is one cause, whoever asks for it.
    const bool is_absent = finding.evidence.outcome == dyld::Outcome::absent;
    const std::string key = fmt::format("{}\n{}\n{}", finding.rule->name, found.prefix,
                                        is_absent ? finding.evidence.library : finding.path());
    const auto [place, is_new] = text_only_positions_.try_emplace(key, result_.text_only.size());
    if (is_new) {
      result_.text_only.push_back(std::move(found));
    } else if (!finding.affected.empty()) {
      result_.text_only[place->second].finding.affected.push_back(finding.affected.front());
    }
  }
  return has_leads;
}

}  // namespace rpathfix::explain
