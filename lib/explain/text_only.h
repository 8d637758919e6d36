#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "diagnose/description.h"
#include "diagnose/finding.h"
#include "paste/loader_error.h"
#include "scan/machine.h"

/// What a pasted error makes certain by itself, for when its files are not on this disk.
namespace rpathfix::explain {

using diagnose::Finding;
using scan::Severity;

/// A finding with no simulation behind it, and so with no faults, no packages and no repair.
struct TextOnlyFinding {
  Finding finding;
  diagnose::Description description;
  std::string prefix;   ///< A guess, from the shape of its paths.
  std::string package;  ///< The owner of the file at fault, if that is on this disk.
};

/// Why such a finding has no repair, as a clause.
inline constexpr std::string_view text_only_refusal = "only the text shows it";

/// There is always one error among them. If the text's environment is on `machine`, its channels are as set there.
std::vector<TextOnlyFinding> findings_from_text(const paste::LoaderError& error, const scan::Machine& machine);

}  // namespace rpathfix::explain
