#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "diagnose/diagnosis.h"
#include "repair/dependants.h"
#include "repair/planner.h"

namespace rpathfix::repair {

/// What a repair could do for one finding.
struct Fixability {
  enum class Fix : std::uint8_t { none, unsafe, safe };
  Fix fix = Fix::none;
  bool partly = false;         ///< There is no whole fix, but some of the failures have a safe one.
  std::string risk;            ///< Why it is unsafe, as a clause.
  Refusal refusal = {};        ///< Why there is none.
  bool is_frozen = false;      ///< That is the only reason.
  bool leaves_broken = false;  ///< After the fix, what it affects gets further, and fails in a way that has no fix.
};

/// One for each finding. It plans as `fix` would, but without `dependants` it guards only the diagnosis's own roots.
std::vector<Fixability> fixability_of(const diagnose::Diagnosis& diagnosis, DependantEnvs* dependants = nullptr);

/// For findings that are reported as one.
Fixability joint_fixability(const std::vector<Fixability>& parts);

/// Why there is no fix, in sentences; "" if there is one. Paths in `prefix` are shortened.
std::string refusal_in_words(const Fixability& fixability, const std::string& prefix);

}  // namespace rpathfix::repair
