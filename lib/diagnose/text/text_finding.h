#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "diagnose/description.h"
#include "diagnose/finding.h"
#include "paste/loader_error.h"

namespace rpathfix::diagnose {

/// What a pasted error shows by itself. It has no faults and no repair, and its evidence is partial.
struct TextFinding {
  Finding finding;
  Description description;
  std::string prefix = {};                    ///< A guess, from the shape of its paths.
  std::string package = {};                   ///< The owner of the file at fault, if that is on this disk.
  std::vector<std::string> files = {};        ///< Those that the text shows not to load.
  std::vector<std::string> on_that_mac = {};  ///< What rpathfix could do with the files, each as a clause.
};

/// Why such a finding has no repair, as a clause.
inline constexpr std::string_view text_only_refusal = "only the text shows it";

/// The first is an error.
std::vector<TextFinding> read_text(const paste::LoaderError& error);

/// What a text would tell of a finding's chief fault.
paste::LoaderError loader_error_of(const Finding& finding);

}  // namespace rpathfix::diagnose
