#include "dyld/profile.h"

#include <array>
#include <optional>

#include <fmt/format.h>

#include "base/text.h"
#include "dyld/checks/platform.h"
#include "dyld/checks/validation.h"

namespace rpathfix::dyld {
namespace {

constexpr std::array changing_releases = {
    Version::of(11),    Version::of(12),    Version::of(12, 3), Version::of(12, 5), Version::of(13),
    Version::of(13, 3), Version::of(14),    Version::of(14, 4), Version::of(15),    Version::of(15, 4),
    Version::of(26),    Version::of(26, 4), Version::of(27),
};

/// The oldest SDK to which a check applies. See dyld-1284.13 and dyld-1323.3 Policy.cpp.
struct Threshold {
  std::optional<Version> on_15;
  Version library_on_26;
  Version program_on_26;
};

Threshold threshold_of(Check check) {
  constexpr Version sdk_26 = Version::of(26);
  const auto always = [](Version sdk) { return Threshold{sdk, sdk, sdk}; };
  switch (check) {
    case Check::has_uuid:
      return {Version::of(12), Version::of(12), sdk_26};
    case Check::unique_dependencies:
      return {Version::of(15), sdk_26, sdk_26};
    case Check::has_dependency:
      return always(Version::of(15, 4));
    case Check::unique_rpaths:
      return {Version::of(15, 4), sdk_26, sdk_26};
    case Check::text_permissions:
      return always(Version::of(10, 15));
    case Check::linkedit_permissions:
      return {Version::of(10, 11), Version::of(10, 11), sdk_26};
    case Check::data_permissions:
      return always(sdk_26);
    case Check::sections_in_segment:
      return always(Version::of(11));
    case Check::segment_order:
      return {Version::of(10, 15), Version::of(10, 15), sdk_26};
    case Check::string_alignment:  // No source has been seen. Reports show SDK 27, and many older files are like that.
      return always(Version::of(27));
    case Check::unique_segment_names:
      break;
  }
  return {std::nullopt, sdk_26, sdk_26};
}

bool is_program_slice(const macho::Slice& slice) { return slice.layout.file_type == macho::FileType::execute; }

}  // namespace

Version Profile::newest() { return changing_releases.back(); }

std::span<const Version> Profile::releases() { return changing_releases; }

bool Profile::tries_disk_and_cryptex_first(std::string_view load_path) const {
  return has_cryptex() && !(from(13, 3) && load_path.starts_with('@'));
}

bool Profile::has_default_fallbacks(const macho::Slice* requester) const {
  return !from(13) || (requester != nullptr && !has_any_sdk_from(*requester, 14));
}

bool Profile::retries_above_versions(const macho::Slice& requester) const {
  return !has_any_sdk_from(requester, from(13) ? 13 : 12);
}

bool Profile::enforces(Check check, const macho::Slice& slice) const {
  if (check == Check::string_alignment && !from(27)) return false;
  const Threshold threshold = threshold_of(check);
  if (!from(26)) return threshold.on_15 && has_sdk_from(slice, *threshold.on_15);
  return has_sdk_from(slice, is_program_slice(slice) ? threshold.program_on_26 : threshold.library_on_26);
}

bool Profile::validates(const macho::Slice& slice) const {
  return is_program_slice(slice) ? validates_program() : validates_libraries();
}

bool Profile::refuses_duplicate_rpaths(const macho::Slice& slice) const {
  return validates(slice) && enforces(Check::unique_rpaths, slice) && first_duplicate_rpath(slice).has_value();
}

bool Profile::enforces_compatibility_version(const macho::Slice& library) const {
  return has_old_loader() && platform_of(library).minos < Version::of(10, 14);
}

Wording Profile::wording() const {
  if (from(13)) return Wording::with_uuids;
  if (from(12, 5)) return Wording::quoted;
  return from(12) ? Wording::plain : Wording::old_loader;
}

std::string Profile::quoted_name(std::string_view name) const {
  return wording() == Wording::quoted ? fmt::format("({})", name) : fmt::format("'{}'", name);
}

std::string Profile::printed_path(std::string_view path) const {
  return wording() == Wording::quoted ? text::replace_all(path, "'", " ") : std::string(path);
}

std::string Profile::needed_architectures(std::string_view arch) const {
  if (arch == "x86_64h" && from(13)) return "x86_64h' or 'x86_64";
  if (arch != "arm64") return std::string(arch);
  if (from(26)) return "arm64e' or 'arm64e.v1' or 'arm64' or 'arm64";
  if (from(14, 4)) return "arm64e' or 'arm64";
  return from(13) ? "arm64" : "arm64e";
}

std::string Profile::platform_name(std::uint32_t id) const {
  constexpr std::array<std::string_view, 13> names = {
      "unknown", "macOS",    "iOS",         "tvOS",      "watchOS",  "bridgeOS",    "MacCatalyst",
      "iOS-sim", "tvOS-sim", "watchOS-sim", "driverKit", "visionOS", "visionOS-sim"};
  const std::size_t known = from(15) ? names.size() : names.size() - 2;
  std::string name(names[id < known ? id : 0]);
  if (!from(15, 4)) return name;
  if (id > last_known_platform) return "future";
  if (id == platform_catalyst) return "macCatalyst";
  return name.ends_with("-sim") ? name + "ulator" : name;
}

}  // namespace rpathfix::dyld
