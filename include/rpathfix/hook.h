#pragma once

#include <string>
#include <vector>

#include "rpathfix/export.h"
#include "rpathfix/options.h"
#include "rpathfix/report.h"

namespace rpathfix {

struct HookOptions {
  bool fix = {};  ///< Make the safe repairs that change these files alone.
  /// For a recipe's test. The installation is complete, so a library that is nowhere in the environment is an error.
  /// Otherwise it is passed over, since micromamba runs a post-link script before it links the later packages. What
  /// loads only on this machine is a warning, and .messages.txt is not written.
  bool strict = {};
};

/// The work of a post-link script: judges only these files, whose paths may be relative to the prefix, and appends
/// any problem to the prefix's .messages.txt. The prefix defaults to the variable PREFIX. It needs no conda records
/// and waits on no lock. Returns the problems that remain. `all_envs` is a "bad-option".
RPATHFIX_API Report hook(const std::vector<std::string>& files, const HookOptions& hook_options = {},
                         const Options& options = {});

}  // namespace rpathfix
