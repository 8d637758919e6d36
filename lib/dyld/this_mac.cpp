#include "dyld/this_mac.h"

#include <algorithm>

namespace rpathfix::dyld {

std::optional<Version> macos_from(std::string_view product_version, std::string_view darwin_version) {
  const std::optional<Version> product = Version::parse(product_version);
  if (product && product->first() > 10) return product->as_macos();
  const std::optional<Version> darwin = Version::parse(darwin_version);
  if (!darwin || darwin->first() < 20) return product;
  // Darwin 20 is macOS 11, and 25 is 26; from 27 they agree. Up to macOS 13 its second number is one ahead.
  const std::uint32_t first = darwin->first() < 25 ? darwin->first() - 9 : std::max(darwin->first(), 26U);
  return Version::of(first, first <= 13 ? std::max(darwin->second(), 1U) - 1 : darwin->second());
}

}  // namespace rpathfix::dyld

#ifdef __APPLE__

#include <mach-o/dyld.h>
#include <mach/machine.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <array>

namespace rpathfix::dyld {
namespace {

int sysctl_number(const char* name) {
  int value = 0;
  std::size_t size = sizeof value;
  return sysctlbyname(name, &value, &size, nullptr, 0) == 0 ? value : 0;
}

std::string sysctl_text(const char* name) {
  std::array<char, 32> text{};
  std::size_t size = text.size() - 1;
  return sysctlbyname(name, text.data(), &size, nullptr, 0) == 0 ? text.data() : "";
}

}  // namespace

std::optional<Version> running_macos() {
  return macos_from(sysctl_text("kern.osproductversion"), sysctl_text("kern.osrelease"));
}

std::string only_runnable_arch() {
  if (sysctl_number("sysctl.proc_translated") != 0) return "";
  if (sysctl_number("hw.optional.arm64") == 0) return "x86_64";
  // Rosetta's installer adds this file. /usr/libexec/rosetta is on every Mac.
  return ::access("/Library/Apple/usr/libexec/oah/libRosettaRuntime", F_OK) == 0 ? "" : "arm64";
}

std::optional<bool> running_cache_contains(const std::string& path) {
  return _dyld_shared_cache_contains_path(path.c_str());
}

bool running_on_haswell() {
  static const bool haswell = (sysctl_number("hw.cputype") & ~CPU_ARCH_MASK) == CPU_TYPE_X86 &&
                              sysctl_number("hw.cpusubtype") == CPU_SUBTYPE_X86_64_H &&
                              sysctl_number("sysctl.proc_translated") == 0;
  return haswell;
}

}  // namespace rpathfix::dyld

#else

namespace rpathfix::dyld {

std::optional<Version> running_macos() { return std::nullopt; }

std::optional<bool> running_cache_contains(const std::string& /*path*/) { return std::nullopt; }

std::string only_runnable_arch() { return ""; }

bool running_on_haswell() { return false; }

}  // namespace rpathfix::dyld

#endif
