#pragma once

#include "dyld/profile.h"
#include "macho/image.h"

namespace rpathfix::dyld {

/// What macOS 12 and later hold against the table of a fat file, used slices or not; "" if nothing. Before
/// macOS 26 it is the start of a longer complaint.
std::string fat_table_fault(const macho::Image& image, const Profile& profile);

/// The architectures that a fat table lists, as "x86_64,arm64".
std::string listed_architectures(const macho::Image& image);

}  // namespace rpathfix::dyld
