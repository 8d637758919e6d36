#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"

/// The bounds check: where the parts of a file lie, and whether they lie inside it. LIEF sees nothing that has not
/// passed it, since it answers for a cut-off file as if it were whole.
namespace rpathfix::macho {

enum class Format : std::uint8_t { thin, fat, empty, elf, windows, archive, text, unknown };

/// MH_* file types. Any other number may occur too.
enum class FileType : std::uint32_t { none = 0, object = 1, execute = 2, dylib = 6, bundle = 8 };

struct Damage {
  enum class Kind : std::uint8_t {
    fat_table,       ///< The table of slices cannot be used.
    header,          ///< The Mach-O header is cut off, or a slice does not start with one.
    commands,        ///< The load commands cannot be walked.
    command_string,  ///< A string lies outside its load command.
    content,         ///< A segment or table lies past the end of the slice.
  };
  Kind kind = Kind::header;
  std::string text;  ///< A clause for people that names the part and its offset.
};

struct Command {
  std::uint32_t cmd = 0;
  std::uint32_t offset = 0;  ///< From the start of the slice.
  std::uint32_t size = 0;
};

struct Section {
  std::string name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint32_t offset = 0;
  std::uint32_t flags = 0;

  /// S_ZEROFILL, S_GB_ZEROFILL or S_THREAD_LOCAL_ZEROFILL: it takes no room in the file.
  bool is_zero_fill() const {
    const std::uint32_t type = flags & 0xFF;
    return type == 0x1 || type == 0xC || type == 0x12;
  }
};

struct Segment {
  std::string name;
  std::uint32_t command_offset = 0;
  std::uint64_t vm_address = 0;
  std::uint64_t vm_size = 0;
  std::uint64_t file_offset = 0;
  std::uint64_t file_size = 0;
  std::uint32_t initial_protection = 0;
  std::uint32_t flags = 0;
  std::vector<Section> sections;
};

/// A slice's entry in the table of a fat file.
struct FatEntry {
  std::uint32_t cpu_type = 0;
  std::uint32_t cpu_subtype = 0;
  std::uint32_t align = 0;  ///< As a power of two.
};

struct SliceLayout {
  std::uint64_t offset = 0;  ///< In the file.
  std::uint64_t size = 0;    ///< Never past the end of the file, whatever a fat table says.
  std::optional<FatEntry> fat_entry;
  bool is_64 = true;
  bool big_endian = false;
  std::uint32_t cpu_type = 0;
  std::uint32_t cpu_subtype = 0;
  FileType file_type = FileType::none;
  std::uint32_t flags = 0;
  std::string header;  ///< The Mach-O header and the load commands.
  std::vector<Command> commands;
  std::vector<Segment> segments;
  /// With `command_string` or `content` damage, `commands` and `segments` are still whole.
  std::optional<Damage> damage;

  std::string_view bytes_of(const Command& command) const {
    return std::string_view(header).substr(command.offset, command.size);
  }
};

struct Layout {
  Format format = Format::unknown;
  bool fat_64 = false;
  std::string first_bytes;  ///< Up to eight.
  std::vector<SliceLayout> slices;
  std::optional<Damage> damage;
};

/// The format that a file's first bytes announce. Eight are enough to tell Mach-O, also from a Java class.
Format format_of(std::string_view first_bytes);

/// Bad content is described in the result; only `io` is thrown. A fat file that wraps no Mach-O, such as a static
/// library, counts as `archive` or `unknown`. Slices that are misaligned, overlap or disagree with their fat entries
/// are not damage, since what dyld makes of them depends on its release.
Layout read_layout(const Source& file);

}  // namespace rpathfix::macho
