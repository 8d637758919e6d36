#include "dyld/this_mac.h"

#include <algorithm>

#include "base/fail.h"

namespace rpathfix::dyld {

ThisMac described_mac(std::string_view description) {
  const std::size_t colon = description.find(':');
  const std::string_view kind = description.substr(0, colon);
  if (const std::optional<Version> macos = Version::parse(description.substr(colon + 1))) {
    if (kind == "intel") return {.macos = macos, .only_arch = "x86_64", .is_haswell = true};
    if (kind == "apple-silicon") return {.macos = macos};
    if (kind == "no-rosetta") return {.macos = macos, .only_arch = "arm64"};
  }
  fail(errc::bad_option, "RPATHFIX_THIS_MAC is '{}'; give intel, apple-silicon or no-rosetta, as in intel:15.7",
       description);
}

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

ThisMac this_mac() {
  ThisMac mac{.macos = macos_from(sysctl_text("kern.osproductversion"), sysctl_text("kern.osrelease"))};
  if (sysctl_number("sysctl.proc_translated") != 0) return mac;
  if (sysctl_number("hw.optional.arm64") == 0) {
    mac.only_arch = "x86_64";
    mac.is_haswell = sysctl_number("hw.cpusubtype") == CPU_SUBTYPE_X86_64_H;
  } else if (::access("/Library/Apple/usr/libexec/oah/libRosettaRuntime", F_OK) != 0) {
    // Rosetta's installer adds that file. /usr/libexec/rosetta is on every Mac.
    mac.only_arch = "arm64";
  }
  return mac;
}

std::optional<bool> running_cache_contains(const std::string& path) {
  return _dyld_shared_cache_contains_path(path.c_str());
}

}  // namespace rpathfix::dyld

#else

#include <cstdlib>

namespace rpathfix::dyld {

ThisMac this_mac() {
  const char* description = std::getenv("RPATHFIX_THIS_MAC");  // NOLINT(concurrency-mt-unsafe): we set no variable
  return description == nullptr || *description == '\0' ? ThisMac{} : described_mac(description);
}

std::optional<bool> running_cache_contains(const std::string& /*path*/) { return std::nullopt; }

}  // namespace rpathfix::dyld

#endif
