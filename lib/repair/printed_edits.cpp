// An edit that is printed has no undo, so it is held to more than one of `fix`. It passes the same verifier, a round at
// a time, since one edit can uncover the need for the next. It is then shown only if, with all of them, a program or
// module of the finding really loads.
#include "repair/printed_edits.h"

#include <algorithm>
#include <map>

#include "base/limits.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "diagnose/rule.h"
#include "dyld/search/shared_cache.h"
#include "env/places/other_installers.h"
#include "repair/fitness.h"
#include "repair/planner.h"
#include "repair/remedies.h"
#include "scan/providers/providers.h"

namespace rpathfix::repair {
namespace {

using diagnose::Diagnosis;
using diagnose::Finding;

/// Whether `fix` writes to the file, in this environment or in the one that holds it.
bool is_for_fix(const Diagnosis& diagnosis, const std::string& file) {
  const ActivatedEnv& env = *diagnosis.env;
  const env::Environment* home = env.machine().environment_holding(file);
  return diagnosis.fix_arguments &&
         (home != nullptr ? home->kind() != env::Kind::python : env.holds(file) && env.may_be_repaired());
}

bool may_edit(const ActivatedEnv& env, const std::string& file) {
  const env::Environment* home = env.machine().environment_holding(file);
  return env.machine().file(file) != nullptr && !env::is_in_package_cache(env.disk(), file) &&
         (home == nullptr || !home->frozen());
}

/// It loads today, from a fallback folder, though the environment has the library.
bool loads_by_luck(const Finding& finding) { return finding.faults.empty() && !finding.evidence.candidate.empty(); }

/// An rpath also serves the library's own needs. It is kept for a file's own libraries, since a shared folder would
/// answer other searches too.
Remedies edits_leading_to(const ActivatedEnv& env, const scan::Fault& fault, const std::string& library) {
  const bool is_own = env.holds(fault.requester)
                          ? env.holds(library)
                          : std::ranges::count(scan::libraries_in({scan::Ring::own}, env, fault), library) > 0;
  Remedies remedies = is_own ? ways_to(env, fault, library) : ways_by_full_path(env, fault, library);
  std::erase_if(remedies, [](const Remedy& remedy) { return remedy.steps.front().kind != Step::Kind::edit; });
  return remedies;
}

Remedies edits_for(const Diagnosis& diagnosis, const scan::Fault& fault) {
  const ActivatedEnv& env = *diagnosis.env;
  if (!may_edit(env, fault.requester) || fault.load_path.empty()) return {};
  const bool is_lucky = env.settings().reported.without_fallbacks.contains(fault.load_path) && !diagnosis.from_paste;
  const bool takes_own = is_lucky || !is_for_fix(diagnosis, fault.requester);
  // `fix` leads a venv's files outside too, and no installed file is led past a library that is merely too old.
  if (!takes_own && (env.environment().venv() || fault.is_symbol())) return {};
  std::vector<std::string> libraries = takes_own ? scan::same_name_libraries(env, fault) : std::vector<std::string>();
  append(libraries, scan::outside_libraries(env, fault));
  Remedies remedies;
  for (const std::string& library : libraries) {
    if (dyld::is_system_path(library) ? !fault.is_symbol() : fit_of(env, library, {&fault}) != Fit::unfit)
      append(remedies, edits_leading_to(env, fault, library));
  }
  return remedies;
}

/// The files that the loader refuses for something that an edit mends, and that are not for `fix`.
std::vector<std::string> files_to_mend(const Diagnosis& diagnosis, const Finding& finding) {
  std::vector<std::string> files = finding.paths;
  std::erase_if(
      files, [&](const std::string& file) { return is_for_fix(diagnosis, file) || !may_edit(*diagnosis.env, file); });
  return files;
}

std::vector<Task> edit_tasks_for(const Diagnosis& diagnosis) {
  std::vector<Task> tasks;
  for (std::size_t i = 0; i < diagnosis.findings.size(); ++i) {
    const Finding& finding = diagnosis.findings[i];
    if (dyld::is_cured_by_edit(finding.evidence.outcome)) {
      for (const std::string& file : files_to_mend(diagnosis, finding))
        tasks.push_back(
            {.finding = i, .path = file, .remedies = {edit_in_place(*diagnosis.env, file, *finding.evidence.outcome)}});
    } else if (finding.rule->beyond_repair.empty()) {
      for (const scan::Fault& fault : finding.faults)
        tasks.push_back({.finding = i, .faults = {&fault}, .remedies = edits_for(diagnosis, fault)});
    }
  }
  return tasks;
}

bool may_help(const Diagnosis& diagnosis, const Finding& finding) {
  if (dyld::is_cured_by_edit(finding.evidence.outcome)) return !files_to_mend(diagnosis, finding).empty();
  // A conda environment is better served by a package, which stays with it.
  const auto may_be_led = [&](const scan::Fault& fault) {
    return !(finding.packages.absence.supplier && is_for_fix(diagnosis, fault.requester)) &&
           !edits_for(diagnosis, fault).empty();
  };
  return loads_by_luck(finding) ||
         (finding.rule->beyond_repair.empty() && std::ranges::any_of(finding.faults, may_be_led));
}

bool have_one_in_common(const std::vector<std::string>& some, const std::vector<std::string>& sorted) {
  return std::ranges::any_of(some, [&](const std::string& one) { return std::ranges::binary_search(sorted, one); });
}

}  // namespace

void EditProver::prove() {
  // The verifier keeps every search that works as it is. So one that works by luck is first made to fail.
  scan::Setup setup = diagnosis_.env->machine().setup();
  for (const Finding& finding : diagnosis_.findings) {
    if (loads_by_luck(finding)) setup.dyld.reported.without_fallbacks.insert(finding.evidence.library);
  }
  remaining_ = diagnosis_;
  const auto diagnose_with = [&](const scan::ActivatedEnvPtr& env) {
    remaining_ = diagnose::diagnose(env, diagnosis_.scope);
    remaining_->fix_arguments = diagnosis_.fix_arguments;
    remaining_->from_paste = diagnosis_.from_paste;
  };
  if (std::ranges::any_of(diagnosis_.findings, loads_by_luck))
    diagnose_with(diagnosis_.env->with_setup(std::move(setup)));
  for (std::size_t round = 0; round < limits::repair_rounds; ++round) {
    std::vector<Task> tasks = edit_tasks_for(*remaining_);
    const Verified verified =
        verify(*remaining_->env, tasks, {as_each_architecture(remaining_->env->machine(), remaining_->roots)},
               VerifyMode::forecast);
    if (verified.draft.files.empty()) return;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      if (const Remedy* remedy = verified.remedies[i]) {
        const std::string purpose =
            tasks[i].faults.empty() ? remedy->steps.front().description : "lead the search to the library";
        proved_.push_back({round, *remedy, purpose, remaining_->findings[tasks[i].finding].affected});
      }
    }
    diagnose_with(verified.repaired);
  }
}

PrintedEdits EditProver::of(const Finding& finding) {
  if (!may_help(diagnosis_, finding)) return {};
  if (!remaining_) prove();

  std::vector<std::string> purposes;
  std::map<std::pair<std::size_t, std::string>, std::size_t> positions;
  PrintedEdits edits;
  for (const Proved& one : proved_) {
    if (!have_one_in_common(one.affected, finding.affected)) continue;
    if (std::ranges::count(purposes, one.purpose) == 0) purposes.push_back(one.purpose);
    if (edits.risk.empty()) edits.risk = one.remedy.risk;
    const Step& step = one.remedy.steps.front();
    // The edits of one round were made together, and one rpath may serve several searches.
    const auto [place, is_new] = positions.try_emplace({one.round, step.path}, edits.steps.size());
    if (is_new) edits.steps.push_back({.path = step.path});
    std::vector<edit::Edit>& together = edits.steps[place->second].edits;
    for (const edit::Edit& change : step.edits) {
      if (std::ranges::count(together, change) == 0) together.push_back(change);
    }
  }
  edits.purpose = text::listed(purposes);

  std::vector<std::string> loading = finding.affected;
  for (const Finding& left : remaining_->findings) {
    const bool is_same = left.rule == finding.rule && left.path() == finding.path();
    if (left.severity != scan::Severity::error && !is_same) continue;
    std::erase_if(loading, [&](const std::string& file) { return std::ranges::binary_search(left.affected, file); });
    if (loading.empty() && !edits.steps.empty() && !is_same) {
      return {.refusal = fmt::format("an edit would cure it, but {} would still fail, on {}",
                                     path::leaf(finding.affected.front()),
                                     path::leaf(left.evidence.library.empty() ? left.path() : left.evidence.library))};
    }
  }
  return loading.empty() ? PrintedEdits() : edits;
}

}  // namespace rpathfix::repair
