#include "macho/signature.h"

#include <algorithm>
#include <atomic>

#include "base/digest.h"
#include "base/fail.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"
#include "macho/super_blob.h"

namespace rpathfix::macho {
namespace {

/// dyld refuses a signature that stops short of its own start.
void check_coverage(const cs::SuperBlob& super_blob, const cs::Area& area) {
  for (const cs::CodeDirectory& directory : super_blob.directories) {
    if (directory.code_limit != area.offset) {
      fail(errc::malformed, "the signature covers {} bytes, but starts at offset {}", directory.code_limit,
           area.offset);
    }
    const std::uint64_t pages = (directory.code_limit + directory.page_size - 1) / directory.page_size;
    if (directory.code_slots != pages) {
      fail(errc::malformed, "the signature has hashes for {}, but covers {}", text::count(directory.code_slots, "page"),
           pages);
    }
  }
}

void describe_signature(const Source& file, const cs::SuperBlob& super_blob, Signature& signature) {
  const cs::CodeDirectory& primary = super_blob.directories.front();
  signature.identifier = primary.identifier;
  signature.team = primary.team;
  signature.flags = primary.flags;
  // codesign leaves an empty wrapper where the certificates would be.
  const cs::Blob* cms = super_blob.find(cs::slot::cms);
  signature.has_identity =
      cms != nullptr && cms->size > cs::blob_header_size && (primary.flags & cs::flag::ad_hoc) == 0;
  if (const cs::Blob* blob = super_blob.find(cs::slot::entitlements)) {
    signature.entitlements = file.read(blob->offset + cs::blob_header_size, blob->size - cs::blob_header_size);
  }
}

std::uint64_t count_stale_pages(const Source& file, const SliceLayout& slice, const cs::CodeDirectory& directory,
                                unsigned jobs) {
  // Small enough that a common library is shared out, since the other threads are likely to be waiting for it.
  const std::uint64_t pages_at_once = std::max<std::uint64_t>(limits::mebibyte / directory.page_size, 1);
  const std::size_t size = directory.hash_size;
  std::atomic<std::uint64_t> stale = 0;
  parallel_for((directory.code_slots + pages_at_once - 1) / pages_at_once, jobs, [&](std::size_t batch) {
    const std::uint64_t first = batch * pages_at_once;
    const std::uint64_t pages = std::min(pages_at_once, directory.code_slots - first);
    const std::uint64_t start = first * directory.page_size;
    const std::uint64_t length = std::min(pages * directory.page_size, directory.code_limit - start);
    const std::string stored = file.read(directory.hashes_offset + first * size, pages * size);
    const std::string actual = digest_pages(directory.hash, file, slice.offset + start, length, directory.page_size);
    const std::size_t digest_size = actual.size() / pages;
    for (std::size_t page = 0; page < pages; ++page) {
      if (stored.compare(page * size, size, actual, page * digest_size, size) != 0) ++stale;
    }
  });
  return stale;
}

/// The other special slots stand for files beside the image, which the kernel never sees.
bool is_embedded_slot(std::uint32_t slot) {
  return slot == cs::slot::requirements || cs::is_entitlement_or_constraint(slot);
}

bool special_slot_matches(const Source& file, const cs::SuperBlob& super_blob, const cs::CodeDirectory& directory,
                          std::uint32_t slot) {
  const cs::Blob* blob = super_blob.find(slot);
  if (blob == nullptr) return !is_embedded_slot(slot) || directory.special_hash(file, slot).empty();
  const std::string actual = digest_pages(directory.hash, file, blob->offset, blob->size, blob->size);
  return directory.special_hash(file, slot) == actual.substr(0, directory.hash_size);
}

std::string_view special_slot_name(std::uint32_t slot) {
  if (slot == cs::slot::requirements) return "requirements";
  if (slot == cs::slot::entitlements || slot == cs::slot::der_entitlements) return "entitlements";
  return slot > cs::slot::der_entitlements ? "constraints" : "resources";
}

/// What differs from its hash, or "".
std::string find_stale_part(const Source& file, const SliceLayout& slice, const cs::SuperBlob& super_blob,
                            unsigned jobs) {
  for (const cs::CodeDirectory& directory : super_blob.directories) {
    if (const std::uint64_t stale = count_stale_pages(file, slice, directory, jobs); stale != 0) {
      return fmt::format("{} of {} {}", stale, text::count(directory.code_slots, "page"),
                         stale == 1 ? "differs from its hash" : "differ from their hashes");
    }
    for (std::uint32_t slot = 1; slot <= cs::slot::last_special; ++slot) {
      if (!special_slot_matches(file, super_blob, directory, slot)) {
        return fmt::format("the {} differ from their hash", special_slot_name(slot));
      }
    }
  }
  return {};
}

/// Takes the next tag from `xml`, without its brackets, and steps over comments. It is "" at the end.
std::string_view take_tag(std::string_view& xml) {
  while (true) {
    xml.remove_prefix(std::min(xml.find('<'), xml.size()));
    const bool is_comment = xml.starts_with("<!--");
    const std::size_t end = xml.find(is_comment ? "-->" : ">");
    if (end == std::string_view::npos) return {};
    const std::string_view tag = xml.substr(1, end - 1);
    xml.remove_prefix(end + 1);
    if (!is_comment) return text::trim(tag);
  }
}

}  // namespace

bool Signature::is_entitled(std::string_view key) const {
  std::string_view xml = entitlements;
  std::ptrdiff_t depth = 0;
  for (std::string_view tag = take_tag(xml); !tag.empty(); tag = take_tag(xml)) {
    if (tag == "dict") ++depth;
    if (tag == "/dict") --depth;
    if (tag == "key" && depth == 1 && xml.substr(0, xml.find('<')) == key) {
      return take_tag(xml) == "/key" && take_tag(xml).starts_with("true");
    }
  }
  return false;
}

Signature read_signature(const Source& file, const SliceLayout& slice) {
  Signature signature;
  try {
    const std::optional<cs::Area> area = cs::find_area(slice);
    if (!area) return signature;
    const cs::SuperBlob super_blob = cs::read_super_blob(file, slice, *area);
    describe_signature(file, super_blob, signature);
    check_coverage(super_blob, *area);
  } catch (const Error& error) {
    rethrow_if_read_failed(error);
    signature.damage = error.what();
  }
  signature.present = true;
  return signature;
}

Verdict verify_signature(const Source& file, const SliceLayout& slice, unsigned jobs) {
  try {
    const std::optional<cs::Area> area = cs::find_area(slice);
    if (!area) return {Verdict::State::unsigned_code, "it has no signature"};
    const cs::SuperBlob super_blob = cs::read_super_blob(file, slice, *area);
    check_coverage(super_blob, *area);
    const std::string stale = find_stale_part(file, slice, super_blob, jobs);
    return {stale.empty() ? Verdict::State::valid : Verdict::State::stale, stale};
  } catch (const Error& error) {
    rethrow_if_read_failed(error);
    return {Verdict::State::malformed, error.what()};
  }
}

}  // namespace rpathfix::macho
