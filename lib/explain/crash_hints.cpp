#include "explain/crash_hints.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "diagnose/ignoring.h"
#include "diagnose/names.h"
#include "diagnose/rule.h"
#include "explain/bad_cpu_type.h"
#include "explain/broken_start.h"
#include "explain/missing_module.h"
#include "scan/hosts/python.h"
#include "scan/providers/providers.h"
#include "scan/quirks.h"

namespace rpathfix::explain {
namespace {

using diagnose::Runtime;

struct Clash {
  Runtime runtime;
  std::string_view meaning;
  std::string_view advice;
};

constexpr Clash openmp_clash = {
    Runtime::openmp, "that failure means that two OpenMP runtimes started in one process",
    "take the packages that use OpenMP from one source, such as conda-forge, so that they share one; "
    "KMP_DUPLICATE_LIB_OK only hides the message"};
constexpr Clash second_python = {Runtime::python,
                                 "that crash means that a module brought a second python into the interpreter",
                                 "build the module with -undefined dynamic_lookup, and do not link libpython"};
constexpr Clash mkl_clash = {
    Runtime::mkl, "MKL could not load one of its own parts, which need its other parts and Intel's OpenMP",
    "install mkl and its OpenMP again, with what uses them, all from one channel; or move to OpenBLAS"};

bool is_copy_of(Runtime runtime, const std::string& path) {
  if (runtime == Runtime::python) return scan::python::is_libpython(path) && scan::python::is_in_site_packages(path);
  return scan::has_quirk(path, runtime == Runtime::mkl ? scan::Quirk::mkl_runtime : scan::Quirk::openmp_runtime);
}

/// Every copy that a program could open while it runs.
std::vector<std::string> copies_in(const ActivatedEnv& env, Runtime runtime) {
  const macho::Slice* host = env.machine().slice(env.host(), "");
  std::vector<std::string> copies;
  for (const std::string& file : env.inventory().files()) {
    if (is_copy_of(runtime, file) && scan::is_library_for(env.machine(), file, host == nullptr ? "" : host->arch))
      copies.push_back(file);
  }
  return copies;
}

std::string with_owners(const ActivatedEnv& env, const std::vector<std::string>& files) {
  std::vector<std::string> titles;
  for (const std::string& file : files) {
    const env::Package* owner = env.owner(file);
    titles.push_back(path::shortened(file, env.prefix()) +
                     (owner == nullptr ? "" : " (" + diagnose::title_of(*owner) + ")"));
  }
  return text::listed(titles, 6);
}

class HintFollower {
 public:
  HintFollower(const ErrorLocator& locator, Explanation& explanation)
      : locator_(locator), explanation_(explanation), env_(locator.likely_env()) {}

  void follow_clash(const Clash& clash) {
    if (!env_) {
      add_from_text(clash);
    } else if (!is_left_out({.duplicated = clash.runtime}) && !add_suspects(clash.runtime)) {
      const std::vector<std::string> copies = copies_in(*env_, clash.runtime);
      note(fmt::format("In the text, {}. {} has {}, so {}.", clash.meaning, env_->prefix(),
                       copies.empty() ? "no such copy" : "only " + with_owners(*env_, copies),
                       "either that has been cured, or the other copy comes from outside it"));
    }
  }

  /// MKL opens its parts from its own folder, and hides dyld's reason.
  void follow_mkl(const std::string& part) {
    const std::vector<std::string> cores = env_ ? copies_in(*env_, Runtime::mkl) : std::vector<std::string>();
    if (cores.empty()) {
      add_from_text(mkl_clash);
      return;
    }
    scan::Scope scope;
    for (const std::string& core : cores) {
      Root& root = scope.roots.emplace_back(scan::opened_root(*env_, path::join(path::parent(core), part)));
      root.seen_to_fail = true;
      root.opened_first = {core};
    }
    Diagnosis diagnosis = diagnose::diagnose(env_, scope);
    std::erase_if(diagnosis.findings, [](const Finding& finding) { return finding.severity != Severity::error; });
    if (!diagnosis.findings.empty()) {
      diagnosis.fix_arguments.reset();
      explanation_.diagnoses.push_back(std::move(diagnosis));
    } else if (!add_suspects(Runtime::mkl) && !add_suspects(Runtime::openmp)) {
      std::vector<std::string> suspects = copies_in(*env_, Runtime::openmp);
      suspects.insert(suspects.begin(), env_->disk().resolve(scope.roots.front().path).path);
      add_from_text(mkl_clash, fmt::format("It loads in a simulation, so a copy from outside the environment may have "
                                           "been loaded first. The environment's are {}.",
                                           with_owners(*env_, suspects)));
    }
  }

  void follow_kill() {
    note("On Apple silicon, \"Killed: 9\" often means a code signature that no longer matches.");
    if (!env_) {
      note("The text does not say in which environment. Name it with -p PREFIX.");
      return;
    }
    const diagnose::Evidence suggested = {.outcome = dyld::Outcome::bad_signature};
    if (!env_->settings().check_signatures) note("That was not checked, because of --quick.");
    if (!env_->settings().check_signatures || is_left_out(suggested)) return;
    Diagnosis diagnosis = diagnosis_for(suggested);
    if (diagnosis.findings.empty()) {
      note(env_->prefix() +
           " was checked. Every signature there is sound, so look for another cause, such as running out of memory.");
    }
    explanation_.diagnoses.push_back(std::move(diagnosis));
  }

 private:
  void note(std::string sentence) { explanation_.notes.push_back(std::move(sentence)); }

  bool is_left_out(const diagnose::Evidence& suggested) {
    const bool is_ignored = diagnose::is_ignored(env_->machine(), diagnose::rule_for(suggested));
    if (is_ignored) note("That was not checked, because of --ignore.");
    return is_ignored;
  }

  /// Checks the environment for the one cause that the crash suggests.
  Diagnosis diagnosis_for(const diagnose::Evidence& suggested) const {
    scan::Scope scope;
    const std::string program = locator_.program();
    if (!program.empty() && !env_->holds(env_->disk().resolve(program).path)) scope.paths = {env_->prefix(), program};
    Diagnosis diagnosis = diagnose::diagnose(env_, scope);
    std::erase_if(diagnosis.findings, [&](const Finding& finding) {
      return finding.rule != &diagnose::rule_for(suggested) || finding.evidence.duplicated != suggested.duplicated;
    });
    return diagnosis;
  }

  /// A library that is opened by hand brings its copy too, which may lie outside the environment.
  void add_reached_copies(Finding& finding) const {
    const scan::Survey survey = scan::survey(*env_, {});
    for (const auto& [file, image] : survey.images) {
      if (image.file == nullptr || !is_copy_of(finding.evidence.duplicated, file)) continue;
      std::vector<std::string> users;
      for (const std::size_t position : image.roots) {
        const Root& root = survey.roots[position];
        if (root.kind != Root::Kind::program && root.path != file) users.push_back(root.path);
      }
      if (users.empty()) continue;
      if (std::ranges::count(finding.paths, file) == 0) finding.paths.push_back(file);
      std::erase(finding.affected, file);
      append(finding.affected, std::move(users));
    }
  }

  /// The copies that are linked, and those that may be opened by hand. False if they are too few to clash.
  bool add_suspects(Runtime runtime) {
    const diagnose::Evidence evidence = {.duplicated = runtime};
    Diagnosis diagnosis = diagnosis_for(evidence);
    if (diagnosis.findings.empty())
      diagnosis.findings.push_back({.rule = &diagnose::rule_for(evidence), .evidence = evidence});
    Finding& finding = diagnosis.findings.front();
    finding.severity = Severity::error;
    for (const std::string& copy : copies_in(*env_, runtime)) {
      if (std::ranges::count(finding.paths, copy) > 0) continue;
      finding.paths.push_back(copy);
      finding.affected.push_back(copy);
    }
    if (runtime != Runtime::python) add_reached_copies(finding);
    sort_unique(finding.affected);
    if (finding.paths.size() < (runtime == Runtime::python ? 1U : 2U)) return false;
    explanation_.diagnoses.push_back(std::move(diagnosis));
    return true;
  }

  void add_from_text(const Clash& clash, std::string sentence = {}) {
    if (sentence.empty())
      sentence = "To learn which files, give the same text to `rpathfix explain -p PREFIX` where it happened.";
    TextFinding found{.finding = {.evidence = {.duplicated = clash.runtime}},
                      .description = {.message = std::string(clash.meaning),
                                      .sentences = {std::move(sentence)},
                                      .advice = {std::string(clash.advice)}}};
    found.finding.rule = &diagnose::rule_for(found.finding.evidence);
    if (!diagnose::is_ignored(locator_.machine(), *found.finding.rule))
      explanation_.text_only.push_back(std::move(found));
  }

  const ErrorLocator& locator_;
  Explanation& explanation_;
  ActivatedEnvPtr env_;
};

}  // namespace

void follow_crash_hints(const paste::Paste& paste, const ErrorLocator& locator, Explanation& explanation) {
  const paste::Symptoms& symptoms = paste.symptoms;
  // These two name their cause, whatever else the text has. The rest may be no more than how a loader error ended.
  if (symptoms.openmp_clash) HintFollower(locator, explanation).follow_clash(openmp_clash);
  if (symptoms.second_python) HintFollower(locator, explanation).follow_clash(second_python);
  if (symptoms.openmp_clash || symptoms.second_python || !paste.errors.empty()) return;

  if (!symptoms.mkl_library.empty()) {
    HintFollower(locator, explanation).follow_mkl(symptoms.mkl_library);
  } else if (symptoms.killed) {
    HintFollower(locator, explanation).follow_kill();
  } else if (symptoms.bad_cpu_type) {
    explain_bad_cpu_type(locator, explanation);
  } else if (!explain_missing_module(symptoms.missing_module, locator.likely_env(), explanation) &&
             !explain_broken_start(symptoms, locator.likely_env(), explanation)) {
    explanation.notes.emplace_back(
        "There is no loader error in this text. Such an error says \"Library not loaded\", \"Symbol not found\" or "
        "\"dlopen(\". If you have one, paste all of it.");
    if (text::contains(symptoms.missing_module, "._")) {
      explanation.notes.push_back(
          fmt::format("{} looks like a compiled module. Python passes over one that was built for another version of "
                      "python, so install its package again with the python that fails.",
                      symptoms.missing_module));
    }
  }
}

}  // namespace rpathfix::explain
