#pragma once

#include <optional>
#include <string_view>

#include "base/variables.h"
#include "base/version.h"
#include "env/environment.h"

namespace rpathfix::env {

/// The version of conda or mamba that a command for this environment would run, from the record in that client's
/// installation; nothing if none is found.
std::optional<Version> client_version(const Environment& environment, const Variables& variables,
                                      std::string_view program);

}  // namespace rpathfix::env
