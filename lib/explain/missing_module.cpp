#include "explain/missing_module.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/path.h"
#include "diagnose/ignoring.h"
#include "diagnose/names.h"
#include "diagnose/rule.h"
#include "scan/hosts/python.h"

namespace rpathfix::explain {

bool explain_missing_module(const std::string& dotted_name, const scan::ActivatedEnvPtr& env,
                            Explanation& explanation) {
  if (dotted_name.empty() || !env) return false;
  std::vector<env::Owner> files = scan::python::recorded_files_of(env->environment(), dotted_name);
  if (files.empty()) return false;
  const auto python_of = [&](const env::Owner& file) {
    return scan::python::other_python_of(env->environment(), file.path);
  };
  const auto is_there = [&](const env::Owner& file) { return static_cast<bool>(env->disk().resolve(file.path)); };
  std::ranges::stable_partition(files, is_there);
  std::ranges::stable_partition(files, [&](const env::Owner& file) { return python_of(file).empty(); });
  const env::Owner& file = files.front();

  if (const std::string version = python_of(file); !version.empty()) {
    Diagnosis diagnosis = diagnose::diagnose(env, {});
    Finding finding = {.paths = {file.path}, .affected = {file.path}, .evidence = {.module_python = version}};
    finding.rule = &diagnose::rule_for(finding.evidence);
    // With the others that were left behind, one command brings them all.
    std::erase_if(diagnosis.findings, [&](const Finding& other) { return other.evidence.module_python != version; });
    if (diagnosis.findings.empty() && !diagnose::is_ignored(env->machine(), env->prefix(), finding))
      diagnosis.findings = {std::move(finding)};
    explanation.diagnoses.push_back(std::move(diagnosis));
  } else if (!is_there(file)) {
    explanation.diagnoses.push_back(diagnose::diagnose(env, {.paths = {file.path}}));
  } else {
    explanation.notes.push_back(fmt::format(
        "{} has {}, as {} of {}. Either it was installed since, or the error came from another python, or from a copy "
        "on PYTHONPATH that is for another python.",
        env->prefix(), dotted_name, path::shortened(file.path, env->prefix()), diagnose::title_of(*file.package)));
  }
  return true;
}

}  // namespace rpathfix::explain
