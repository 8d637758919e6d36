#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "dyld/trace.h"

namespace rpathfix::scan {

enum class Severity : std::uint8_t { none, warning, error };

/// One failure, and every root that meets it. It is a symptom: rules tell its cause.
struct Fault {
  /// The real path of the image that asked. Empty when the root itself is refused, and when a file that dyld did
  /// load is unsound; `attempts` then holds that file alone.
  std::string requester;
  std::string load_path;
  std::vector<dyld::Attempt> attempts;  ///< As the first root made them.

  std::string symbol;       ///< Set when the library loaded and lacks this symbol.
  std::string expected_in;  ///< Empty for a flat lookup.
  bool lazy = false;        ///< The process dies only when the function is called.
  bool was_loaded = false;  ///< `expected_in` was in the process already, and was taken without a search.
  /// `expected_in` is a copy from outside the environment, and stands in for the library that was meant. The fault is
  /// then that of the search, and `attempts` has the places before that one.
  bool has_stand_in = false;

  std::string arch;                ///< Of the process.
  std::vector<std::size_t> roots;  ///< Positions in Survey::roots, ascending.
  Severity severity = Severity::error;

  bool is_symbol() const { return !symbol.empty() && !has_stand_in; }
  /// The first attempt that found a file and refused it, or null.
  const dyld::Attempt* refusal() const;
  /// Equal for the same failure met from different roots.
  std::string identity() const;
};

/// Whether one of the default fallback folders answered the search.
bool fell_back(const dyld::Search& search);

/// The failures of one trace, with no roots yet.
std::vector<Fault> faults_of(const dyld::Trace& trace);

}  // namespace rpathfix::scan
