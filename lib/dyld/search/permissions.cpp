#include "dyld/search/permissions.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace rpathfix::dyld {
namespace {

constexpr std::uint32_t setuid_or_setgid = 06000;
constexpr std::uint32_t cs_restrict = 0x800;
constexpr std::uint32_t cs_require_library_validation = 0x2000;

bool has_restrict_section(const macho::Slice& slice) {
  return std::ranges::any_of(slice.layout.segments, [](const macho::Segment& segment) {
    return segment.name == "__RESTRICT" &&
           std::ranges::find(segment.sections, "__restrict", &macho::Section::name) != segment.sections.end();
  });
}

/// Whether System Integrity Protection covers the program: Apple signed it, and it is part of macOS.
bool is_part_of_macos(std::string_view path, const macho::Signature& signature) {
  constexpr std::array<std::string_view, 6> folders = {"/bin/",      "/sbin/",        "/usr/bin/",
                                                       "/usr/sbin/", "/usr/libexec/", "/System/"};
  return signature.has_identity && signature.team.empty() &&
         std::ranges::any_of(folders, [&](std::string_view folder) { return path.starts_with(folder); });
}

}  // namespace

Permissions permissions_of(const LoadedImage& program) {
  const macho::Signature& signature = program.file->signature(*program.slice);
  const bool hardened = signature.hardened_runtime();
  const bool restricted = (program.file->stat().mode & setuid_or_setgid) != 0 || (signature.flags & cs_restrict) != 0 ||
                          has_restrict_section(*program.slice);
  const bool validates = (hardened || (signature.flags & cs_require_library_validation) != 0) &&
                         !signature.is_entitled("com.apple.security.cs.disable-library-validation");
  const bool ignores_variables =
      restricted || is_part_of_macos(program.path, signature) ||
      (hardened && !signature.is_entitled("com.apple.security.cs.allow-dyld-environment-variables"));
  return {.at_paths = !restricted || validates,
          .path_variables = !ignores_variables,
          .embedded_variables = !restricted,
          .classic_fallbacks = !ignores_variables,
          .insert_failures = hardened,
          .required_team = validates ? std::optional(signature.team) : std::nullopt};
}

}  // namespace rpathfix::dyld
