#pragma once

#include "base/version.h"
#include "macho/image.h"

namespace rpathfix::dyld {

inline constexpr std::uint32_t platform_macos = 1;
inline constexpr std::uint32_t platform_catalyst = 6;
inline constexpr std::uint32_t last_known_platform = 24;

/// Flags of the Mach-O header.
inline constexpr std::uint32_t mh_weak_defines = 0x8000;
inline constexpr std::uint32_t mh_pie = 0x200000;

/// What a slice was built for, as dyld reads it: its last command for macOS if it has one, and with defaults for a file
/// that names none.
macho::Platform platform_of(const macho::Slice& slice);

/// Whether the slice's SDK is `sdk` or later, as header validation ranks them. That ranking is by year of release,
/// in arithmetic that wraps, so SDK 0 is later than any other.
bool has_sdk_from(const macho::Slice& slice, Version sdk);

/// Whether its SDK is of that macOS or later, or its SDK for Catalyst is of the same year or later. The search asks so.
bool has_any_sdk_from(const macho::Slice& slice, std::uint32_t macos);

/// As dyld prints it. Null is an image of which nothing is known.
inline std::string uuid_of(const macho::Slice* slice) {
  return slice == nullptr || slice->uuid.empty() ? "no uuid" : slice->uuid;
}

}  // namespace rpathfix::dyld
