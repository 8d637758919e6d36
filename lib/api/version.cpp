#include "rpathfix/version.h"

#include "dyld/profile.h"

namespace rpathfix {

std::string newest_macos() { return dyld::Profile::newest().str(); }

std::string version() { return RPATHFIX_VERSION; }

}  // namespace rpathfix
