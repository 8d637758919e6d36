#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/version.h"

namespace rpathfix::dyld {

/// What is known of one name under /usr/lib or /System/Library.
struct SystemLibrary {
  std::string install_name;
  std::optional<Version> added;
  /// A library that was gone before macOS 11, or that macOS never had, counts as dropped in the release named here.
  std::optional<Version> dropped;
  /// The highest current version that it has had, if that is known.
  std::optional<Version> current_version;

  bool is_in(Version macos) const { return (!added || macos >= *added) && (!dropped || macos < *dropped); }
};

/// The library that has this install name or alias, or null if the table does not know it.
const SystemLibrary* find_system_library(std::string_view path);

/// The symbols that other builds of a system library export, and that macOS's is known not to.
std::span<const std::string_view> known_to_lack(std::string_view install_name);

}  // namespace rpathfix::dyld
