// The checks are in the order of dyld-1323.3 Header.cpp, Header::valid, since only the first fault is reported.
#include "dyld/checks/validation.h"

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <unordered_set>

#include "dyld/checks/command_sizes.h"
#include "dyld/checks/platform.h"
#include "macho/format.h"
#include "macho/linkedit.h"

namespace rpathfix::dyld {
namespace {

namespace lc = macho::lc;

constexpr std::uint32_t lc_unix_thread = 0x05;
constexpr std::uint32_t lc_split_info = 0x1E;
constexpr std::uint32_t lc_main = 0x28 | lc::required;
constexpr std::uint32_t lc_fileset_entry = 0x35 | lc::required;

constexpr std::size_t compared_rpaths = 64;
constexpr std::size_t compared_dependencies = 256;
/// dyld compares every segment with every other. No linker makes this many, and the bound keeps the time linear.
constexpr std::size_t compared_segments = 256;

template <typename Range, typename Text>
std::optional<std::string> first_repeat(const Range& items, std::size_t most, const Text& text_of) {
  std::unordered_set<std::string_view> seen;
  for (const auto& item : std::span(items).first(std::min(most, items.size()))) {
    if (const std::string& text = std::invoke(text_of, item); !seen.insert(text).second) return text;
  }
  return std::nullopt;
}

bool ranges_overlap(std::uint64_t a, std::uint64_t a_size, std::uint64_t b, std::uint64_t b_size) {
  return b < a + a_size && a < b + b_size;
}

class Validator {
 public:
  Validator(const macho::Slice& slice, std::uint64_t file_size, const Profile& profile, bool with_rpaths = true)
      : slice_(slice), layout_(slice.layout), file_size_(file_size), profile_(profile), with_rpaths_(with_rpaths) {}

  Objection run() const {
    for (const auto check : {&Validator::commands, &Validator::platforms, &Validator::uuid, &Validator::install_name,
                             &Validator::dependencies, &Validator::rpaths, &Validator::each_segment, &Validator::text,
                             &Validator::overlaps, &Validator::order, &Validator::entry_point, &Validator::zero_fill,
                             &Validator::string_table}) {
      if (Objection objection = (this->*check)()) return objection;
    }
    return std::nullopt;
  }

 private:
  bool enforces(Check check) const { return profile_.enforces(check, slice_); }
  auto count(std::uint32_t cmd) const { return std::ranges::count(layout_.commands, cmd, &macho::Command::cmd); }

  Objection commands() const {
    if (layout_.damage && layout_.damage->kind == macho::Damage::Kind::command_string) {
      return damaged("{}", layout_.damage->text);
    }
    for (std::size_t i = 0; i < layout_.commands.size(); ++i) {
      if (const std::uint32_t cmd = layout_.commands[i].cmd; is_unknown_required_command(cmd, profile_)) {
        return rejected(Outcome::too_new, "load command #{} unknown required load command 0x{:08X}", i + 1, cmd);
      }
      if (const std::string complaint = size_complaint(layout_, layout_.commands[i]); !complaint.empty()) {
        return damaged("load command #{} {}", i + 1, complaint);
      }
    }
    return std::nullopt;
  }

  /// Only macOS and Catalyst may share a slice.
  Objection platforms() const {
    const auto may_share = [](std::uint32_t id) { return id == platform_macos || id == platform_catalyst; };
    bool is_shared = false;
    for (const macho::Platform& platform : slice_.platforms) {
      if (platform.id == 0 || platform.id > last_known_platform) return damaged("unknown platform");
      const std::uint32_t first = slice_.platforms.front().id;
      if (platform.id == first) continue;
      if (!may_share(first) || !may_share(platform.id)) {
        return rejected(Outcome::wrong_platform, "incompatible platforms: {} - {}",
                        is_shared ? "zippered(macOS/Catalyst)" : profile_.platform_name(first),
                        profile_.platform_name(platform.id));
      }
      is_shared = true;
    }
    return std::nullopt;
  }

  bool has_split_info() const {
    const auto found = std::ranges::find(layout_.commands, lc_split_info, &macho::Command::cmd);
    return found != layout_.commands.end() && fields_of(layout_, *found).at(12).u32() != 0;
  }

  Objection uuid() const {
    if (count(lc::uuid) > 1) return damaged("too many LC_UUID load commands");
    if (count(lc::uuid) == 0 && enforces(Check::has_uuid)) return damaged("missing LC_UUID load command");
    return std::nullopt;
  }

  Objection install_name() const {
    const auto names = count(lc::id_dylib);
    const bool is_dylib = layout_.file_type == macho::FileType::dylib;
    if (names > 1) return damaged("multiple LC_ID_DYLIB found");
    if (is_dylib && names == 0) return damaged("MH_DYLIB is missing LC_ID_DYLIB");
    if (!is_dylib && names == 1) return damaged("found LC_ID_DYLIB found in non-MH_DYLIB");
    return std::nullopt;
  }

  Objection dependencies() const {
    if (enforces(Check::unique_dependencies)) {
      if (const auto twice = first_repeat(slice_.dependencies, compared_dependencies, &macho::Dependency::load_path)) {
        return damaged("duplicate linked dylib '{}'", *twice);
      }
    }
    if (slice_.dependencies.empty() && enforces(Check::has_dependency) &&
        !slice_.install_name.starts_with("/usr/lib/system/")) {
      return damaged("missing LC_LOAD_DYLIB (must link with at least libSystem.dylib)");
    }
    return std::nullopt;
  }

  Objection rpaths() const {
    const std::optional<std::string> twice =
        with_rpaths_ && enforces(Check::unique_rpaths) ? first_duplicate_rpath(slice_) : std::nullopt;
    if (twice) return rejected(Outcome::duplicate_rpath, "duplicate LC_RPATH '{}'", *twice);
    return std::nullopt;
  }

  Objection each_segment() const {
    for (const macho::Segment& segment : layout_.segments) {
      if (!macho::fits(segment.file_offset, segment.file_size, file_size_)) {
        return damaged("segment '{}' load command content extends beyond end of file", segment.name);
      }
      if (segment.file_size > segment.vm_size) {
        if (segment.vm_size == 0 && segment.initial_protection == 0) continue;  // It is never mapped.
        return damaged("segment '{}' filesize exceeds vmsize", segment.name);
      }
      if (Objection objection = permissions(segment)) return objection;
      if (Objection objection = sections(segment)) return objection;
    }
    return std::nullopt;
  }

  Objection permissions(const macho::Segment& segment) const {
    struct Rule {
      std::string_view segment;
      std::uint32_t protection;
      std::string_view spelled;
      Check check;
    };
    constexpr std::array<Rule, 4> rules = {{{"__TEXT", 5, "r-x", Check::text_permissions},
                                            {"__LINKEDIT", 1, "r--", Check::linkedit_permissions},
                                            {"__DATA", 3, "rw-", Check::data_permissions},
                                            {"__DATA_CONST", 3, "rw-", Check::data_permissions}}};
    constexpr std::uint32_t sg_read_only = 0x10;
    if (segment.initial_protection > 7) {
      return damaged("{} segment permissions has invalid bits set (0x{:08X})", segment.name,
                     segment.initial_protection);
    }
    for (const Rule& rule : rules) {
      if (segment.name == rule.segment && segment.initial_protection != rule.protection && enforces(rule.check)) {
        return damaged("{} segment permissions is not '{}'", segment.name, rule.spelled);
      }
    }
    if (segment.name == "__DATA_CONST" && (segment.flags & sg_read_only) == 0 && enforces(Check::data_permissions) &&
        (layout_.file_type != macho::FileType::dylib || !has_split_info())) {
      return damaged("__DATA_CONST segment missing SG_READ_ONLY flag");
    }
    return std::nullopt;
  }

  Objection sections(const macho::Segment& segment) const {
    const std::uint64_t end = segment.vm_address + segment.vm_size;
    if (end < segment.vm_address) return damaged("'{}' segment vm range wraps", segment.name);
    for (const macho::Section& section : segment.sections) {
      if (section.size >> 63 != 0) return damaged("section '{}' size too large 0x{:X}", section.name, section.size);
      if (section.address < segment.vm_address) {
        return damaged("section '{}' start address 0x{:X} is before containing segment's address 0x{:X}", section.name,
                       section.address, segment.vm_address);
      }
      if (section.address + section.size > end && enforces(Check::sections_in_segment)) {
        return damaged("section '{}' end address 0x{:X} is beyond containing segment's end address 0x{:X}",
                       section.name, section.address + section.size, end);
      }
    }
    return std::nullopt;
  }

  Objection text() const {
    const auto found = std::ranges::find(layout_.segments, "__TEXT", &macho::Segment::name);
    if (found == layout_.segments.end()) return damaged("missing __TEXT segment");
    if (found->file_offset != 0) return damaged("__TEXT segment fileoffset is not zero");
    if (found->file_size < layout_.header.size()) return damaged("load commands do not fit in __TEXT segment filesize");
    return std::nullopt;
  }

  Objection overlaps() const {
    const auto segments = std::span(layout_.segments).first(std::min(compared_segments, layout_.segments.size()));
    for (const macho::Segment& a : segments) {
      for (const macho::Segment& b : segments) {
        if (&a == &b) continue;
        if (ranges_overlap(a.vm_address, a.vm_size, b.vm_address, b.vm_size)) {
          return damaged("vm range of segment '{}' overlaps segment '{}'", a.name, b.name);
        }
        if (ranges_overlap(a.file_offset, a.file_size, b.file_offset, b.file_size)) {
          return damaged("file range of segment '{}' overlaps segment '{}'", a.name, b.name);
        }
        if (a.name == b.name && enforces(Check::unique_segment_names)) {
          return damaged("duplicate segment name '{}'", a.name);
        }
      }
    }
    return std::nullopt;
  }

  Objection order() const {
    if (!enforces(Check::segment_order)) return std::nullopt;
    const bool at_fixed_address = layout_.file_type == macho::FileType::execute && slice_.arch.starts_with("x86_64") &&
                                  (layout_.flags & mh_pie) == 0;
    for (std::size_t i = 1; i + 1 < layout_.segments.size(); ++i) {
      const macho::Segment& earlier = layout_.segments[i - 1];
      const macho::Segment& later = layout_.segments[i];
      if (later.file_offset < earlier.file_offset && later.file_size != 0) {
        return damaged("segment '{}' file offset out of order", earlier.name);
      }
      if (later.vm_address < earlier.vm_address && !at_fixed_address) {
        return damaged("segment '{}' vm address out of order", later.name);
      }
    }
    return std::nullopt;
  }

  Objection entry_point() const {
    if (layout_.file_type != macho::FileType::execute) return std::nullopt;
    const auto mains = count(lc_main);
    const auto threads = count(lc_unix_thread);
    if (mains > 1) return damaged("multiple LC_MAIN load commands");
    if (threads > 1) return damaged("multiple LC_UNIXTHREAD load commands");
    if (mains + threads == 2) return damaged("can't have LC_MAIN and LC_UNIXTHREAD load commands");
    if (mains + threads == 0) return damaged("missing LC_MAIN or LC_UNIXTHREAD in main executable");
    return std::nullopt;
  }

  // Where macOS 27 has these two among the others is not known.
  Objection zero_fill() const { return profile_.validates_zero_fill() ? zero_fill_fault(slice_) : std::nullopt; }
  Objection string_table() const {
    return enforces(Check::string_alignment) ? string_alignment_fault(slice_) : std::nullopt;
  }

  const macho::Slice& slice_;
  const macho::SliceLayout& layout_;
  std::uint64_t file_size_;
  const Profile& profile_;
  bool with_rpaths_;
};

}  // namespace

Objection validate_header(const macho::Slice& slice, std::uint64_t file_size, const Profile& profile) {
  return Validator(slice, file_size, profile).run();
}

std::optional<LaterRefusal> later_refusal(const macho::Slice& slice, std::uint64_t file_size, Version macos) {
  for (const Version release : Profile::releases()) {
    const Profile profile(release);
    if (release <= macos || !profile.validates(slice)) continue;
    if (Objection objection = Validator(slice, file_size, profile, false).run())
      return LaterRefusal{release, std::move(*objection)};
  }
  return std::nullopt;
}

Objection zero_fill_fault(const macho::Slice& slice) {
  for (const macho::Segment& segment : slice.layout.segments) {
    for (const macho::Section& section : segment.sections) {
      if (!section.is_zero_fill() || section.offset == 0) continue;
      return rejected(Outcome::zero_fill_offset,
                      "section '{}/{}' has a zero-fill section type, but offset field is not zero", segment.name,
                      section.name);
    }
  }
  return std::nullopt;
}

Objection string_alignment_fault(const macho::Slice& slice) {
  const macho::Extent strings = macho::LinkEdit(slice.layout).strings;
  if (strings.size == 0 || strings.offset % 8 == 0) return std::nullopt;
  return rejected(Outcome::misaligned_strings, "mis-aligned LINKEDIT string pool, fileOffset=0x{:08X}", strings.offset);
}

std::optional<std::string> first_duplicate_rpath(const macho::Slice& slice) {
  return first_repeat(slice.rpaths, compared_rpaths, std::identity{});
}

bool is_unknown_required_command(std::uint32_t cmd, const Profile& profile) {
  constexpr std::array known = {lc::rpath, lc::dyld_info_only, lc::dyld_exports_trie, lc::dyld_chained_fixups, lc_main};
  if (cmd == lc_fileset_entry) return profile.has_old_loader();
  return (cmd & lc::required) != 0 && !lc::is_dependency(cmd) && std::ranges::count(known, cmd) == 0;
}

}  // namespace rpathfix::dyld
