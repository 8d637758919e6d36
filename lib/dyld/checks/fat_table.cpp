#include "dyld/checks/fat_table.h"

#include <set>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"

namespace rpathfix::dyld {
namespace {

std::string listed_arch(const macho::Slice& slice) {
  return macho::arch_name(slice.layout.fat_entry->cpu_type, slice.layout.fat_entry->cpu_subtype);
}

/// The reader has cut such a slice down to what the file holds.
bool runs_past_the_end(const macho::Image& image, const macho::Slice& slice) {
  return image.damage && slice.layout.damage && slice.layout.offset + slice.layout.size == image.size;
}

bool has_header(const macho::Slice& slice) {
  return !slice.layout.damage || slice.layout.damage->kind != macho::Damage::Kind::header;
}

bool is_page_aligned(const macho::Slice& slice) {
  return slice.layout.offset % (slice.arch.starts_with("arm64") ? 0x4000 : 0x1000) == 0;
}

/// See dyld-940 MachOFile.cpp, isValidSlice.
std::string entry_fault(const macho::Image& image, std::size_t index) {
  constexpr std::uint32_t capabilities = 0xFF000000;
  const macho::Slice& slice = image.slices[index];
  const macho::SliceLayout& layout = slice.layout;
  const macho::FatEntry& entry = *layout.fat_entry;
  if (runs_past_the_end(image, slice)) return fmt::format("slice {} extends beyond end of file", index);
  if (layout.big_endian) return "";
  if (!has_header(slice)) return "file does not start with MH_MAGIC[_64]";
  if (layout.cpu_type != entry.cpu_type) {
    return fmt::format("cpu type in slice (0x{:08X}) does not match fat header (0x{:08X})", layout.cpu_type,
                       entry.cpu_type);
  }
  if (((layout.cpu_subtype ^ entry.cpu_subtype) & ~capabilities) != 0) {
    return fmt::format("cpu subtype in slice (0x{:08X}) does not match fat header (0x{:08X})", layout.cpu_subtype,
                       entry.cpu_subtype);
  }
  return is_page_aligned(slice) ? "" : "slice is not page aligned";
}

/// See dyld-1323.3 Universal.cpp, valid.
std::string first_table_fault(const macho::Image& image) {
  std::set<std::pair<std::uint32_t, std::uint32_t>> seen;
  for (const macho::Slice& slice : image.slices) {
    const std::string listed = listed_arch(slice);
    if (runs_past_the_end(image, slice)) return listed + " slice extends beyond end of file";
    if (!seen.emplace(slice.layout.fat_entry->cpu_type, slice.layout.fat_entry->cpu_subtype).second) {
      return fmt::format("duplicate {} slices", listed);
    }
    if (!has_header(slice) || slice.layout.big_endian) continue;
    if (!is_page_aligned(slice)) return "slice is not page aligned";
    if (slice.arch != listed) {
      return fmt::format("cpu type/subtype in slice ({}) does not match fat header ({})", slice.arch, listed);
    }
  }
  // The table fits in a page, which bounds these loops.
  for (const macho::Slice& a : image.slices) {
    for (const macho::Slice& b : image.slices) {
      const bool overlap =
          a.layout.offset < b.layout.offset + b.layout.size && b.layout.offset < a.layout.offset + a.layout.size;
      if (&a != &b && overlap) return "overlapping slices";
    }
  }
  return "";
}

}  // namespace

std::string fat_table_fault(const macho::Image& image, const Profile& profile) {
  if (profile.validates_fat_table()) return first_table_fault(image);
  std::string faults;
  for (std::size_t index = 0; index < image.slices.size(); ++index) {
    if (const std::string fault = entry_fault(image, index); !fault.empty()) faults += fault + ", ";
  }
  return faults;
}

std::string listed_architectures(const macho::Image& image) {
  std::vector<std::string> names;
  names.reserve(image.slices.size());
  for (const macho::Slice& slice : image.slices) names.push_back(listed_arch(slice));
  return text::join(names, ",");
}

}  // namespace rpathfix::dyld
