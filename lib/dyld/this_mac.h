#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/version.h"

namespace rpathfix::dyld {

/// What only the running system can say.
struct ThisMac {
  std::optional<Version> macos;
  /// As for Settings::only_arch: "x86_64" on an Intel Mac, "arm64" on Apple silicon without Rosetta, and otherwise "".
  std::string only_arch;
  /// An Intel Mac, whose processes take x86_64h slices. Under Rosetta they do not.
  bool is_haswell = false;
};

/// Off a Mac it is empty, unless a test describes one in the variable RPATHFIX_THIS_MAC. A Mac never reads that.
ThisMac this_mac();

/// Reads "intel", "apple-silicon" or "no-rosetta", a colon, and a release: "intel:15.7". Throws `bad_option`.
ThisMac described_mac(std::string_view description);

/// The release of a Mac that gives these as kern.osproductversion and kern.osrelease. To a program from an old SDK, or
/// with SYSTEM_VERSION_COMPAT set, every release from 11 on calls itself 10.16. Its kernel does not.
std::optional<Version> macos_from(std::string_view product_version, std::string_view darwin_version);

/// Whether this Mac's shared cache has a library of exactly this name. Off a Mac, that is not known.
std::optional<bool> running_cache_contains(const std::string& path);

}  // namespace rpathfix::dyld
