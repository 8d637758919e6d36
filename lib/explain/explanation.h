#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/diagnosis.h"
#include "diagnose/text/text_finding.h"
#include "paste/loader_error.h"
#include "scan/env_selector.h"

namespace rpathfix::explain {

using diagnose::Diagnosis;
using diagnose::Finding;
using diagnose::TextFinding;
using scan::Fault;
using scan::Severity;

struct Explanation {
  std::vector<Diagnosis> diagnoses;  ///< One for each environment that was simulated.
  std::vector<TextFinding> text_only;
  std::vector<std::string> notes;
};

/// Finds the cause of each error in a paste.
Explanation explain(const scan::EnvSelector& envs, const paste::Paste& pasted);

/// The last release that could have printed the text, if the one in `settings` is later and is not this Mac's.
std::optional<Version> earlier_release_in(const paste::Paste& paste, const dyld::Settings& settings);

}  // namespace rpathfix::explain
