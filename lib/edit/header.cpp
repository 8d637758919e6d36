#include "edit/header.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/limits.h"
#include "base/text.h"
#include "edit/bytes.h"
#include "macho/format.h"

namespace rpathfix::edit {
namespace {

/// The offset of the first thing after the load commands that the slice has a use for.
std::uint64_t content_start(const macho::SliceLayout& slice) {
  std::uint64_t start = std::min<std::uint64_t>(slice.size, limits::load_command_bytes);
  for (const macho::Segment& segment : slice.segments) {
    if (segment.file_size == 0) continue;
    // The segment at offset zero maps the load commands, so they must end inside it.
    start = std::min(start, segment.file_offset == 0 ? segment.file_size : segment.file_offset);
    for (const macho::Section& section : segment.sections) {
      if (section.size != 0 && !section.is_zero_fill()) start = std::min<std::uint64_t>(start, section.offset);
    }
  }
  return start;
}

void require_room(const Source& file, const macho::SliceLayout& slice, std::uint64_t new_end) {
  const std::uint64_t old_end = slice.header.size();
  const std::uint64_t start = content_start(slice);
  if (start < old_end) fail(errc::malformed, "its load commands overlap the content at offset {}", start);
  if (new_end <= old_end) return;

  // Packers and some linkers keep data here that no section describes, so only zeros count as padding.
  const std::uint64_t padding = count_zeros(file, slice.offset + old_end, std::min(start, new_end) - old_end);
  if (old_end + padding < new_end) {
    fail(errc::no_room, "the header padding is {} too short for the new load commands; link it again with {}",
         text::count(new_end - old_end - padding, "byte"), "-headerpad_max_install_names");
  }
}

}  // namespace

LoadCommands commands_of(const macho::SliceLayout& slice) {
  LoadCommands commands;
  commands.reserve(slice.commands.size());
  for (const macho::Command& command : slice.commands) {
    commands.push_back({command.cmd, command.offset, std::string(slice.bytes_of(command))});
  }
  return commands;
}

SourcePtr with_commands(const SourcePtr& file, const macho::SliceLayout& slice, const LoadCommands& commands) {
  const std::size_t start = macho::mach_header_size(slice);
  std::string header = slice.header.substr(0, start);
  for (const LoadCommand& command : commands) header += command.bytes;
  require_room(*file, slice, header.size());
  ByteWriter(header, macho::endian_of(slice))
      .at(macho::command_count_offset)
      .u32(commands.size())
      .u32(header.size() - start);

  // What shorter commands set free becomes padding.
  const std::size_t end = std::max(header.size(), slice.header.size());
  header.resize(end);
  return joined_source({memory_source(std::move(header)), range_source(file, slice.offset + end, slice.size - end)});
}

}  // namespace rpathfix::edit
