#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/version.h"

namespace rpathfix::dyld {

/// Whether the path lies where macOS keeps its own libraries, which are in the shared cache and not on disk.
bool is_system_path(std::string_view path);

/// The first release that no longer has this system library, if it is known to be gone. That is 11.0 for one that
/// no supported release has.
std::optional<Version> dropped_in(std::string_view install_name);

/// The names in one release's shared cache: from a table, or from dyld itself on a Mac.
class SharedCache {
 public:
  SharedCache(Version macos, bool ask_this_mac) : macos_(macos), ask_this_mac_(ask_this_mac) {}

  /// The install name of the library that exactly this string is known to name.
  std::optional<std::string> find(const std::string& path) const;
  /// Whether the cache might have it though find() does not say so. No table is complete, so a file that asks for
  /// a system path is believed.
  bool might_have(const std::string& path) const;

 private:
  std::optional<bool> ask(const std::string& path) const;

  Version macos_;
  bool ask_this_mac_;
};

}  // namespace rpathfix::dyld
