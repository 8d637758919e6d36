#pragma once

#include <string_view>

#include "dyld/profile.h"
#include "macho/image.h"

/// The architecture of a process is "arm64", "arm64e", "x86_64" (under Rosetta) or "x86_64h" (on an Intel Mac).
namespace rpathfix::dyld {

/// The slice that a process of this architecture takes, or null if none fits. With no architecture it picks as for a
/// program: arm64, else x86_64.
const macho::Slice* choose_slice(const macho::Image& image, std::string_view arch);

/// The same, but with no architecture it prefers `only_arch`, which is as in Settings.
const macho::Slice* choose_program_slice(const macho::Image& image, std::string_view arch, std::string_view only_arch);

/// The slice of a library that dyld takes on one release, where arm64e comes before arm64.
const macho::Slice* choose_library_slice(const macho::Image& image, std::string_view arch, const Profile& profile);

}  // namespace rpathfix::dyld
