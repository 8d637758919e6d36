#include "dyld/search/shared_cache.h"

#include <algorithm>
#include <array>

#include "base/path.h"
#include "dyld/search/system_libraries.h"
#include "dyld/this_mac.h"

namespace rpathfix::dyld {
namespace {

/// Folders that hold nothing but the system's own libraries of one family, reached through rpaths.
bool is_in_known_family(const std::string& path) {
  return (path.starts_with("/usr/lib/swift/libswift") || path.starts_with("/usr/lib/system/libsystem_")) &&
         path.ends_with(".dylib") && !path.ends_with("_debug.dylib") && !path.ends_with("_asan.dylib");
}

}  // namespace

bool is_system_path(std::string_view path) {
  constexpr std::array<std::string_view, 5> folders = {"/usr/lib/", "/System/Library/", "/System/iOSSupport/usr/lib/",
                                                       "/System/iOSSupport/System/Library/", "/System/DriverKit/"};
  return std::ranges::any_of(folders, [&](std::string_view folder) { return path.starts_with(folder); });
}

std::optional<Version> dropped_in(std::string_view install_name) {
  const SystemLibrary* library = find_system_library(install_name);
  return library != nullptr ? library->dropped : std::nullopt;
}

std::optional<std::string> SharedCache::find(const std::string& path) const {
  if (!is_system_path(path)) return std::nullopt;
  const SystemLibrary* library = find_system_library(path);
  const bool expected = library != nullptr ? library->is_in(macos_) : is_in_known_family(path);
  if (!ask(path).value_or(expected)) return std::nullopt;
  return library != nullptr ? library->install_name : path;
}

bool SharedCache::might_have(const std::string& path) const {
  // Everything directly in /usr/lib that the cache holds is a dylib.
  const bool plausible = path::parent(path) != "/usr/lib" || path.ends_with(".dylib");
  return is_system_path(path) && plausible && path::normalize(path) == path && find_system_library(path) == nullptr &&
         !ask(path).has_value();
}

std::optional<bool> SharedCache::ask(const std::string& path) const {
  return ask_this_mac_ ? running_cache_contains(path) : std::nullopt;
}

}  // namespace rpathfix::dyld
