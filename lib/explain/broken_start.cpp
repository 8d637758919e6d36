#include "explain/broken_start.h"

#include <utility>

#include <fmt/format.h>

namespace rpathfix::explain {

bool explain_broken_start(const paste::Symptoms& symptoms, const scan::ActivatedEnvPtr& env, Explanation& explanation) {
  if (!env || env->loose() || (!symptoms.broken_start && symptoms.missing_module.empty())) return false;
  Diagnosis diagnosis = diagnose::diagnose(env, {});
  // dyld would have had its say about any other error.
  std::erase_if(diagnosis.findings, [](const Finding& finding) {
    return finding.severity != Severity::error || finding.unmet_paths().empty();
  });
  if (diagnosis.findings.empty()) return false;
  explanation.notes.push_back(
      fmt::format("The text has no loader error, so {} was checked for what it lacks.", env->prefix()));
  explanation.diagnoses.push_back(std::move(diagnosis));
  return true;
}

}  // namespace rpathfix::explain
