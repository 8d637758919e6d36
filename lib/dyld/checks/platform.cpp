#include "dyld/checks/platform.h"

#include <algorithm>

namespace rpathfix::dyld {
namespace {

/// Two for each year: spring, then autumn. See dyld-1323.3 Platform.cpp, yearForVersion.
std::uint32_t epoch_of(Version sdk) {
  if (sdk < Version::of(11)) {
    const auto year = static_cast<std::uint16_t>(2004 + ((sdk.packed - Version::of(10).packed) >> 8));
    return sdk.third() >= 4 ? 2U * (year - 1U) : (2U * year) + 1;
  }
  const std::uint32_t year = sdk.first() + (sdk.first() >= 26 ? 1999 : 2009);
  const bool next_spring = sdk.second() >= (sdk.first() <= 13 ? 3U : 4U);
  return next_spring ? 2 * (year + 1) : (2 * year) + 1;
}

Version sdk_of(const macho::Platform& platform) {
  return platform.from_version_min && platform.sdk == Version{} ? platform.minos : platform.sdk;
}

}  // namespace

macho::Platform platform_of(const macho::Slice& slice) {
  if (slice.platforms.empty()) {
    const Version oldest = slice.arch.starts_with("arm64") ? Version::of(11) : Version::of(10, 5);
    return {.id = platform_macos, .minos = oldest, .sdk = oldest};
  }
  macho::Platform platform = slice.platforms.back();
  for (const macho::Platform& one : slice.platforms) {
    if (one.id == platform_macos) platform = one;
  }
  platform.sdk = sdk_of(platform);
  return platform;
}

bool has_any_sdk_from(const macho::Slice& slice, std::uint32_t macos) {
  constexpr std::uint32_t ios_is_ahead_by = 3;
  return std::ranges::any_of(slice.platforms, [&](const macho::Platform& platform) {
    return sdk_of(platform).first() >= macos + (platform.id == platform_macos ? 0 : ios_is_ahead_by);
  });
}

bool has_sdk_from(const macho::Slice& slice, Version sdk) { return epoch_of(platform_of(slice).sdk) >= epoch_of(sdk); }

}  // namespace rpathfix::dyld
