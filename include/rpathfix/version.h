#pragma once

#include <string>

#include "rpathfix/export.h"

namespace rpathfix {

/// The release of the library that is linked, such as "1.2.0".
RPATHFIX_API std::string version();

/// The last macOS whose loader is known, such as "27.0". A later one is simulated by its rules.
RPATHFIX_API std::string newest_macos();

}  // namespace rpathfix
