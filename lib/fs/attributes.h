#pragma once

#include <string>

#include "fs/descriptor.h"

namespace rpathfix::fs {

/// Copies the extended attributes, the access list and the user's flags of one open file to another, and returns an
/// errno or zero. What the system keeps for itself, and a disk that has none of them, are no failure. Flags that lock a
/// file or describe its content are left out.
int copy_attributes(const Descriptor& from, const Descriptor& to);

/// The attribute com.apple.quarantine, or "". A copy of a Mac's disk on Linux has it as user.com.apple.quarantine.
std::string read_quarantine(const HostPath& path);

}  // namespace rpathfix::fs
