// Signing ad hoc.
//
// The kernel runs arm64 code only if every page matches a hash in the file's signature. The load commands are in
// the first page, so after the smallest edit the process is killed, without a word from dyld. An ad hoc signature
// is those hashes with no certificate, which is why any machine can make one. It is the last thing in a slice:
//
//     | header, load commands | padding | code and data | __LINKEDIT: symbols ... | signature |
//     |<------------------------ hashed, page by page -------------------------->|
//
// The signature covers the load commands, and two of them state its size: LC_CODE_SIGNATURE and the __LINKEDIT
// segment. The way out of that circle is that the size depends on the number of pages and not on what is in them.
// So we decide what the signature will say, measure it, make room and correct the two commands, and only then hash.
// Nearly always the old signature's room is enough, and then the file keeps its size.
//
// A signature also tells the kernel how to treat the code: under which name, with which entitlements, whether with
// the hardened runtime. All that is carried over. What rests on a certificate cannot be: the team, and the
// requirements, which would name the lost signer and so make `codesign -v` fail.
//
// The hashes are of the bytes as they are. Whether those deserve a signature is for the caller to decide.

#include "edit/signer.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "base/digest.h"
#include "base/fail.h"
#include "edit/ad_hoc.h"
#include "edit/bytes.h"
#include "macho/format.h"
#include "macho/linkedit.h"
#include "macho/super_blob.h"

namespace rpathfix::edit {
namespace {

namespace cs = macho::cs;

constexpr std::uint64_t signature_alignment = 16;
constexpr std::uint32_t linkedit_data_command_size = 16;
constexpr std::uint64_t exec_segment_main_binary = 0x1;

const macho::Segment& segment_named(const macho::SliceLayout& slice, std::string_view name) {
  const auto found = std::ranges::find(slice.segments, name, &macho::Segment::name);
  if (found == slice.segments.end()) fail(errc::malformed, "it has no {} segment", name);
  return *found;
}

std::uint64_t file_end(const macho::Segment& segment) { return segment.file_offset + segment.file_size; }

/// The old signature is about to be overwritten, so a damaged LC_CODE_SIGNATURE must not lead to anything else.
void check_old_area(const Source& file, const macho::SliceLayout& slice, const cs::Area& area) {
  const macho::Segment& linkedit = segment_named(slice, "__LINKEDIT");
  const std::uint64_t end = std::uint64_t{area.offset} + area.size;
  if (area.offset < linkedit.file_offset || end > file_end(linkedit)) {
    fail(errc::malformed, "its signature at offset {} lies outside __LINKEDIT", area.offset);
  }
  const macho::LinkEdit linkedit_tables(slice);
  for (const macho::Extent& table : linkedit_tables.tables()) {
    const bool overlaps = table.size != 0 && table.offset < end && area.offset < table.offset + table.size;
    if (overlaps && table.name != linkedit_tables.signature.name) {
      fail(errc::malformed, "its signature overlaps {}", table.name);
    }
  }
  const std::uint64_t start = slice.offset + area.offset;
  const bool has_magic =
      area.size >= 4 && ByteReader(file.read(start, 4), "the signature", Endian::big).u32() == cs::magic::super_blob;
  // codesign_allocate makes the room and leaves it blank.
  if (!has_magic && count_zeros(file, start, area.size) != area.size) {
    fail(errc::malformed, "LC_CODE_SIGNATURE leads to offset {}, where there is no signature", area.offset);
  }
}

/// Nothing if it is past reading: a new one is then the only repair.
std::optional<cs::SuperBlob> read_old_signature(const Source& file, const macho::SliceLayout& slice,
                                                const cs::Area& area) {
  try {
    return cs::read_super_blob(file, slice, area);
  } catch (const Error& error) {
    if (error.code() != errc::malformed) throw;
    return std::nullopt;
  }
}

void carry_over(const Source& file, const macho::SliceLayout& slice, const cs::SuperBlob& old, AdHoc& signature) {
  const cs::CodeDirectory& primary = old.directories.front();
  if (!primary.identifier.empty()) signature.identifier = primary.identifier;
  signature.flags |= primary.flags;
  signature.runtime = primary.runtime;
  if (primary.exec_segment) signature.exec_segment = *primary.exec_segment;
  // Pages of 16 KiB need a quarter of the room, and every arm64 kernel takes them.
  if (primary.page_size == vm_page_size(slice)) signature.page_size = primary.page_size;

  for (const cs::Blob& blob : old.blobs) {
    if (cs::is_entitlement_or_constraint(blob.slot)) signature.blobs[blob.slot] = file.read(blob.offset, blob.size);
  }
  // A bundle's program seals two files beside it. The edit leaves those alone, so their hashes still hold.
  for (const cs::CodeDirectory& directory : old.directories) {
    for (const std::uint32_t slot : {cs::slot::info_plist, cs::slot::resources}) {
      std::string hash = directory.special_hash(file, slot);
      if (directory.hash == Hash::sha256 && hash.size() == 32) signature.special_hashes[slot] = std::move(hash);
    }
  }
}

/// Outside a bundle, the Info.plist is a section.
void seal_embedded_plist(const Source& file, const macho::SliceLayout& slice, AdHoc& signature) {
  if (signature.special_hashes.contains(cs::slot::resources)) return;
  for (const macho::Section& section : segment_named(slice, "__TEXT").sections) {
    if (section.name != "__info_plist" || section.size == 0) continue;
    signature.special_hashes[cs::slot::info_plist] =
        digest_pages(Hash::sha256, file, slice.offset + section.offset, section.size, section.size);
    return;
  }
}

AdHoc plan_signature(const Source& file, const macho::SliceLayout& slice, const std::optional<cs::SuperBlob>& old,
                     std::string_view identifier) {
  const macho::Segment& code = segment_named(slice, "__TEXT");
  const bool is_program = slice.file_type == macho::FileType::execute;
  AdHoc signature{.identifier = std::string(identifier),
                  .exec_segment = {code.file_offset, code.file_size, is_program ? exec_segment_main_binary : 0}};
  if (old) carry_over(file, slice, *old, signature);

  // A linker's signature is a bare code directory. Keeping it one lets Apple's strip and install_name_tool go on
  // renewing it by themselves, which they do for no other kind.
  const bool is_bare = signature.blobs.empty() && signature.special_hashes.empty();
  if (is_bare && (signature.flags & cs::flag::linker_signed) != 0) return signature;

  // Any other has the shape that `codesign -s -` gives it: no requirements, and a wrapper with no certificates.
  signature.flags &= ~cs::flag::linker_signed;
  signature.blobs[cs::slot::requirements] = make_blob(cs::magic::requirements, std::string(4, '\0'));
  for (const auto& [slot, blob] : signature.blobs) signature.special_hashes[slot] = digest(Hash::sha256, blob);
  signature.blobs[cs::slot::cms] = make_blob(cs::magic::wrapper, "");
  seal_embedded_plist(file, slice, signature);
  return signature;
}

LoadCommand& command_from(LoadCommands& commands, std::uint32_t old_offset) {
  return *std::ranges::find(commands, old_offset, &LoadCommand::old_offset);
}

/// Makes __LINKEDIT, which must be last in the file and in memory, reach to `end`.
void extend_linkedit(const macho::SliceLayout& slice, std::uint64_t end, LoadCommands& commands) {
  const macho::Segment& linkedit = segment_named(slice, "__LINKEDIT");
  const std::uint64_t file_size = end - linkedit.file_offset;
  const std::uint64_t vm_size = std::max(linkedit.vm_size, round_up(file_size, vm_page_size(slice)));
  for (const macho::Segment& other : slice.segments) {
    if (other.vm_size != 0 && other.vm_address > linkedit.vm_address &&
        other.vm_address - linkedit.vm_address < vm_size) {
      fail(errc::malformed, "its segment {} follows __LINKEDIT, which has to grow for the signature", other.name);
    }
  }
  LoadCommand& command = command_from(commands, linkedit.command_offset);
  const bool is_64 = command.cmd == macho::lc::segment_64;
  ByteWriter out(command.bytes, macho::endian_of(slice));
  out.at(is_64 ? 32 : 28).word(vm_size, is_64).word(linkedit.file_offset, is_64).word(file_size, is_64);
}

/// Makes room at the end of the slice, in place of the `old` room if there is one.
cs::Area make_room(const macho::SliceLayout& slice, const std::optional<cs::Area>& old, const AdHoc& signature,
                   LoadCommands& commands) {
  const std::uint64_t end = old ? std::uint64_t{old->offset} + old->size : file_end(segment_named(slice, "__LINKEDIT"));
  if (end != slice.size) fail(errc::malformed, "there is data at offset {}, where the signature has to go", end);
  const std::uint64_t offset = old ? old->offset : round_up(end, signature_alignment);
  const std::uint64_t size = round_up(signature.size(offset), signature_alignment);
  if (offset + size > std::numeric_limits<std::uint32_t>::max()) {
    fail(errc::limit, "its signature would lie past the 4 GiB that LC_CODE_SIGNATURE can describe");
  }

  extend_linkedit(slice, offset + size, commands);
  LoadCommand& command = old ? command_from(commands, old->command_offset) : commands.emplace_back();
  command.cmd = macho::lc::code_signature;
  command.bytes.resize(linkedit_data_command_size);
  ByteWriter(command.bytes, macho::endian_of(slice)).u32(command.cmd).u32(command.bytes.size()).u32(offset).u32(size);
  return {.offset = static_cast<std::uint32_t>(offset), .size = static_cast<std::uint32_t>(size)};
}

}  // namespace

SourcePtr signed_with_commands(const SourcePtr& file, const macho::SliceLayout& slice, LoadCommands commands,
                               std::string_view identifier) {
  const std::optional<cs::Area> old_area = cs::find_area(slice);
  if (old_area) check_old_area(*file, slice, *old_area);
  const AdHoc signature =
      plan_signature(*file, slice, old_area ? read_old_signature(*file, slice, *old_area) : std::nullopt, identifier);

  const bool fits = old_area && signature.size(old_area->offset) <= old_area->size;
  const cs::Area area = fits ? *old_area : make_room(slice, old_area, signature, commands);

  const std::uint64_t kept = std::min<std::uint64_t>(area.offset, slice.size);
  const SourcePtr code = joined_source({range_source(with_commands(file, slice, commands), 0, kept),
                                        memory_source(std::string(area.offset - kept, '\0'))});
  // Most repairs are only considered, and their pages need never be hashed.
  const SourcePtr super_blob = deferred_source(area.size, [signature, code, size = area.size] {
    std::string bytes = signature.encode(*code);
    bytes.resize(size);
    return bytes;
  });
  const std::uint64_t rest = std::min(std::uint64_t{area.offset} + area.size, slice.size);
  return joined_source({code, super_blob, range_source(file, slice.offset + rest, slice.size - rest)});
}

}  // namespace rpathfix::edit
