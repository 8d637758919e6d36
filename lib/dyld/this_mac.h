#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/version.h"

/// What only the running system can say. Off a Mac, each answer is nothing or false.
namespace rpathfix::dyld {

/// The release that this program runs on.
std::optional<Version> running_macos();

/// The release of a Mac that gives these as kern.osproductversion and kern.osrelease. To a program from an old SDK, or
/// with SYSTEM_VERSION_COMPAT set, every release from 11 on calls itself 10.16. Its kernel does not.
std::optional<Version> macos_from(std::string_view product_version, std::string_view darwin_version);

/// As for Settings::only_arch: "x86_64" on an Intel Mac, "arm64" on Apple silicon without Rosetta, and otherwise "".
std::string only_runnable_arch();

/// Whether this Mac's shared cache has a library of exactly this name.
std::optional<bool> running_cache_contains(const std::string& path);

/// Whether this is an Intel Mac, whose processes take x86_64h slices. Under Rosetta it is not.
bool running_on_haswell();

}  // namespace rpathfix::dyld
