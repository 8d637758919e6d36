#pragma once

#include <string>

#include "macho/layout.h"

namespace rpathfix::dyld {

/// What header validation says of a load command whose size is not the one that its kind has, such as
/// "LC_UUID size wrong"; or "".
std::string size_complaint(const macho::SliceLayout& slice, const macho::Command& command);

}  // namespace rpathfix::dyld
