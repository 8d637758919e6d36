#include "edit/zero_fill.h"

#include <algorithm>

#include "macho/format.h"

namespace rpathfix::edit {

void clear_zero_fill_offsets(const macho::SliceLayout& slice, LoadCommands& commands) {
  for (const macho::Segment& segment : slice.segments) {
    LoadCommand& command = *std::ranges::find(commands, segment.command_offset, &LoadCommand::old_offset);
    const bool is_64 = command.cmd == macho::lc::segment_64;
    const std::size_t first_offset_field = is_64 ? 72 + 48 : 56 + 40;
    const std::size_t section_size = is_64 ? 80 : 68;
    for (std::size_t i = 0; i < segment.sections.size(); ++i) {
      if (segment.sections[i].is_zero_fill())
        command.bytes.replace(first_offset_field + (i * section_size), 4, 4, '\0');
    }
  }
}

}  // namespace rpathfix::edit
