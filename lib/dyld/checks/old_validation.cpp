// The faults that tools are known to leave in files, among those that dyld-852.2 ImageLoaderMachO.cpp looks for in
// sniffLoadCommands, mapSegments and parseLoadCmds.
#include <algorithm>
#include <array>

#include "base/path.h"
#include "dyld/checks/platform.h"
#include "dyld/checks/validation.h"
#include "macho/format.h"
#include "macho/linkedit.h"

namespace rpathfix::dyld {
namespace {

constexpr std::uint32_t lc_dysymtab = 0x0B;

Rejection malformed(std::string_view fault) { return damaged("malformed mach-o image: {}", fault); }

std::uint64_t end_of(const macho::Extent& table) { return table.offset + table.size; }

Objection check_table_order(const macho::LinkEdit& tables, const macho::Segment& linkedit) {
  struct Step {
    const macho::Extent& table;
    std::string_view name;
    std::string_view too_early;
  };
  const std::array<Step, 5> steps = {{{tables.rebases, "rebase", "underruns __LINKEDIT"},
                                      {tables.binds, "bind", "overlaps rebase info"},
                                      {tables.weak_binds, "weak bind", "overlaps bind info"},
                                      {tables.lazy_binds, "lazy bind", "overlaps weak bind info"},
                                      {tables.export_trie, "export", "overlaps lazy bind info"}}};
  std::uint64_t reached = linkedit.file_offset;
  for (const Step& step : steps) {
    if (step.table.size == 0) continue;
    if (step.table.offset < reached) return malformed(fmt::format("dyld {} info {}", step.name, step.too_early));
    reached = end_of(step.table);
    if (reached > linkedit.file_offset + linkedit.file_size) {
      return malformed(fmt::format("dyld {} info overruns __LINKEDIT", step.name));
    }
  }
  return std::nullopt;
}

Objection check_symbol_tables(const macho::Slice& slice, const macho::LinkEdit& tables, const macho::Command& dysymtab,
                              bool strict) {
  constexpr std::size_t dysymtab_size = 80;
  constexpr std::size_t indirect_table_field = 56;
  if (dysymtab.size != dysymtab_size) return malformed("LC_DYSYMTAB size wrong");
  if (end_of(tables.symbols) > tables.strings.offset) return malformed("symbol table overlaps symbol strings");
  if (tables.symbols.offset % 8 != 0 && platform_of(slice).sdk >= Version::of(10, 15)) {
    return malformed("mis-aligned symbol table __LINKEDIT");
  }
  ByteReader fields = macho::fields_of(slice.layout, dysymtab).at(indirect_table_field);
  const std::uint64_t start = fields.u32();
  const std::uint64_t entries = fields.u32();
  if (strict && entries != 0 && start + (4 * entries) > tables.strings.offset) {
    return malformed("indirect symbol table overruns string pool");
  }
  return std::nullopt;
}

Objection check_linkedit(const macho::Slice& slice, bool strict) {
  const macho::SliceLayout& layout = slice.layout;
  const auto linkedit = std::ranges::find(layout.segments, "__LINKEDIT", &macho::Segment::name);
  if (linkedit == layout.segments.end()) return malformed("missing __LINKEDIT segment");
  if (strict && std::ranges::max_element(layout.segments, {}, &macho::Segment::file_offset)->file_offset !=
                    linkedit->file_offset) {
    return malformed("__LINKEDIT must be last segment");
  }
  const auto dysymtab = std::ranges::find(layout.commands, lc_dysymtab, &macho::Command::cmd);
  if (dysymtab == layout.commands.end()) return malformed("missing LC_DYSYMTAB");
  const macho::LinkEdit tables(layout);
  if (strict && tables.has_bind_opcodes) {
    if (Objection objection = check_table_order(tables, *linkedit)) return objection;
  }
  return check_symbol_tables(slice, tables, *dysymtab, strict);
}

Objection check_commands_are_known(const macho::Slice& slice, const std::string& path) {
  const Profile big_sur(Version::of(11));
  for (const macho::Command& command : slice.layout.commands) {
    if (!is_unknown_required_command(command.cmd, big_sur)) continue;
    const macho::Platform platform = platform_of(slice);
    const std::string because = platform.from_version_min ? fmt::format(" because it was built for OS version {}.{}",
                                                                        platform.minos.first(), platform.minos.second())
                                                          : "";
    return rejected(Outcome::too_new, "cannot load '{}'{} (load command 0x{:08X} is unknown)", path::leaf(path),
                    because, command.cmd);
  }
  return std::nullopt;
}

}  // namespace

Objection validate_for_old_loader(const macho::Slice& slice, const std::string& path, bool strict) {
  const macho::SliceLayout& layout = slice.layout;
  if (layout.damage && layout.damage->kind != macho::Damage::Kind::content) return malformed(layout.damage->text);
  if (Objection objection = check_linkedit(slice, strict)) return objection;
  for (const macho::Segment& segment : layout.segments) {
    if (segment.file_size != 0 && !macho::fits(segment.file_offset, segment.file_size, layout.size)) {
      return damaged("truncated mach-o error: segment {} extends to {} which is past end of file {}", segment.name,
                     segment.file_offset + segment.file_size, layout.size);
    }
  }
  if (layout.damage) return malformed(layout.damage->text);
  return check_commands_are_known(slice, path);
}

}  // namespace rpathfix::dyld
