#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/source.h"
#include "macho/layout.h"

namespace rpathfix::macho {

/// What a slice's code signature says about itself. Certificates are not checked.
struct Signature {
  bool present = false;
  /// Why the signature cannot be read, or does not cover the file; "" when its structure is sound.
  std::string damage;
  std::string identifier;
  std::string team;
  std::uint32_t flags = 0;    ///< The CS_* flags of the code directory.
  bool has_identity = false;  ///< Signed with a certificate, and not ad hoc.
  std::string entitlements;   ///< The XML property list, or "".

  bool hardened_runtime() const { return (flags & 0x10000U) != 0; }
  /// Made by the linker, and so free to be replaced by any tool that edits the file.
  bool linker_signed() const { return (flags & 0x20000U) != 0; }
  /// Whether the entitlement is there and true.
  bool is_entitled(std::string_view key) const;
};

/// Reads the signature's headers and none of the pages. Only `io` is thrown.
Signature read_signature(const Source& file, const SliceLayout& slice);

struct Verdict {
  enum class State : std::uint8_t { valid, unsigned_code, stale, malformed };
  State state = State::valid;
  std::string detail;  ///< Such as "2 of 310 pages differ from their hashes".
};

/// Hashes every page and embedded blob for every code directory, in bounded memory. A bundle's Info.plist and
/// resources are other files, and are not checked. Only `io` is thrown. `jobs` is as for parallel_for().
Verdict verify_signature(const Source& file, const SliceLayout& slice, unsigned jobs = 1);

}  // namespace rpathfix::macho
