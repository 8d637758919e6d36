#pragma once

#include <string>
#include <tuple>

#include "base/variables.h"
#include "explain/error_locator.h"
#include "explain/match.h"

namespace rpathfix::explain {

/// What the process must have had, though neither the disk nor the user has said so.
struct Assumptions {
  Variables variables = {};
  std::string cwd = {};

  bool operator==(const Assumptions&) const = default;
  /// libc++ 16 has no <=> for a map.
  bool operator<(const Assumptions& other) const {
    return std::tie(variables, cwd) < std::tie(other.variables, other.cwd);
  }
};

/// The simulation that comes closest to a pasted error.
struct Reproduction {
  Root root;
  Assumptions assumed = {};
  dyld::Reported reported = {};  ///< With the refusal that had to be taken on the text's word, if any.
  std::string remark = {};       ///< Tells the user what was assumed, or with no match what might be.
  Match match = Match::none;
};

/// The environment under these assumptions.
ActivatedEnvPtr assuming(const ActivatedEnv& env, const Assumptions& assumed, const dyld::Reported& reported);

/// Simulates the process as it was located, and then with each thing that the text suggests is missing from that.
/// The error's paths are those on this disk.
Reproduction reproduce(const paste::Paste& paste, const paste::LoaderError& error, const LocatedError& located);

}  // namespace rpathfix::explain
