#include "macho/reduced_file.h"

#include <string>

#include "macho/format.h"

namespace rpathfix::macho {
namespace {

void overwrite_u32(std::span<std::uint8_t> field, std::size_t value, const SliceLayout& slice) {
  for (std::size_t i = 0; i < 4; ++i) field[slice.big_endian ? 3 - i : i] = static_cast<std::uint8_t>(value >> (8 * i));
}

}  // namespace

std::vector<std::uint8_t> reduced_file(const SliceLayout& slice, std::span<const Command> commands) {
  std::string text = slice.header.substr(0, mach_header_size(slice));
  for (const Command& command : commands) text += slice.bytes_of(command);
  std::vector<std::uint8_t> bytes(text.begin(), text.end());
  const std::span counts = std::span(bytes).subspan(command_count_offset);
  overwrite_u32(counts, commands.size(), slice);
  overwrite_u32(counts.subspan(4), bytes.size() - mach_header_size(slice), slice);
  return bytes;
}

}  // namespace rpathfix::macho
