#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rpathfix {

/// A version of macOS, an SDK or a library, packed as Mach-O packs it: xxxx.yy.zz.
struct Version {
  std::uint32_t packed = 0;

  static constexpr Version of(std::uint32_t first, std::uint32_t second = 0, std::uint32_t third = 0) {
    return {first << 16 | second << 8 | third};
  }
  /// "14", "14.2" or "14.2.1".
  static std::optional<Version> parse(std::string_view text);

  constexpr std::uint32_t first() const { return packed >> 16; }
  constexpr std::uint32_t second() const { return packed >> 8 & 0xFF; }
  constexpr std::uint32_t third() const { return packed & 0xFF; }

  /// macOS 26 tells programs from older SDKs that it is 16.
  constexpr Version as_macos() const { return first() == 16 ? of(26, second(), third()) : *this; }

  /// "14.2", with the third number only when it is not zero.
  std::string str() const;
  /// Always three numbers, as otool prints a library's version.
  std::string full() const;

  constexpr auto operator<=>(const Version&) const = default;
};

}  // namespace rpathfix
