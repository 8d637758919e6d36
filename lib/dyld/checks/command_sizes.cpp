// See dyld-1323.3 Header.cpp, validStructureLoadCommands.
#include "dyld/checks/command_sizes.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "macho/format.h"

namespace rpathfix::dyld {
namespace {

struct CommandSize {
  std::uint32_t cmd;
  std::string_view name;  ///< As dyld's complaint has it.
  std::uint32_t size;
  /// For a command that ends in a list: where the count is, and the size of an entry.
  std::uint32_t count_offset = 0;
  std::uint32_t entry_size = 0;
};

constexpr auto command_sizes = std::to_array<CommandSize>({
    {macho::lc::segment, "SEGMENT", 56, 48, 68},
    {macho::lc::segment_64, "SEGMENT_64", 72, 64, 80},
    {macho::lc::symtab, "SYMTAB", 24},
    {0x0B, "DYSYMTAB", 80},
    {macho::lc::uuid, "UUID", 24},
    {0x1E, "SEGMENT_SPLIT_INFO", 16},
    {0x21, "ENCRYPTION_INFO", 20},
    {macho::lc::dyld_info, "DYLD_INFO_ONLY", 48},
    {macho::lc::dyld_info_only, "DYLD_INFO_ONLY", 48},
    {macho::lc::version_min_macosx, "VERSION_MIN_*", 16},
    {macho::lc::version_min_iphoneos, "VERSION_MIN_*", 16},
    {macho::lc::version_min_tvos, "VERSION_MIN_*", 16},
    {macho::lc::version_min_watchos, "VERSION_MIN_*", 16},
    {0x26, "FUNCTION_STARTS", 16},
    {0x28 | macho::lc::required, "MAIN", 24},
    {0x2C, "ENCRYPTION_INFO_64", 24},
    {macho::lc::build_version, "BUILD_VERSION", 24, 20, 8},
    {macho::lc::dyld_exports_trie, "DYLD_EXPORTS_TRIE", 16},
    {macho::lc::dyld_chained_fixups, "DYLD_CHAINED_FIXUPS", 16},
    {0x36, "ATOM_INFO", 16},
    {0x37, "FUNCTION_VARIANTS", 16},
    {0x38, "FUNCTION_VARIANT_FIXUPS", 16},
});

}  // namespace

std::string size_complaint(const macho::SliceLayout& slice, const macho::Command& command) {
  const auto known = std::ranges::find(command_sizes, command.cmd, &CommandSize::cmd);
  if (known == command_sizes.end()) return {};
  const std::uint64_t entries = known->entry_size == 0 ? 0 : fields_of(slice, command).at(known->count_offset).u32();
  if (command.size == known->size + (entries * known->entry_size)) return {};
  const bool is_segment = command.cmd == macho::lc::segment || command.cmd == macho::lc::segment_64;
  return fmt::format("LC_{} size {}", known->name, is_segment ? "does not match number of sections" : "wrong");
}

}  // namespace rpathfix::dyld
