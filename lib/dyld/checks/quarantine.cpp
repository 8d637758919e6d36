#include "dyld/checks/quarantine.h"

#include <cstdint>
#include <optional>

#include "base/text.h"

namespace rpathfix::dyld {

bool is_quarantined(const fs::Disk& disk, const std::string& real_path) {
  constexpr std::uint32_t user_approved = 0x40;
  // It reads FLAGS;TIME;PROGRAM;ID, with the flags in hexadecimal.
  const std::string_view mark = disk.quarantine(real_path);
  const std::optional<std::uint32_t> flags = text::to_number(mark.substr(0, mark.find(';')), 16);
  return flags && (*flags & user_approved) == 0;
}

bool is_blocked_by_gatekeeper(const fs::Disk& disk, const std::string& real_path, const ImageFile& file,
                              const macho::Slice& slice) {
  return is_quarantined(disk, real_path) && !file.signature(slice).has_identity;
}

}  // namespace rpathfix::dyld
