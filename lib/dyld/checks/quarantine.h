#pragma once

#include <string>
#include <string_view>

#include "dyld/image_store.h"
#include "fs/disk.h"

/// A browser marks what it downloads, and Gatekeeper lets no marked code load unless Apple has notarised it.
namespace rpathfix::dyld {

/// The kernel's words for that, from public reports.
inline constexpr std::string_view quarantine_refusal = "library load disallowed by system policy";

/// Whether a file or folder is marked, and the user has not yet approved it.
bool is_quarantined(const fs::Disk& disk, const std::string& real_path);

/// Only what has a certificate can be notarised. Whether it is, no file tells, so it gets the benefit of the doubt.
bool is_blocked_by_gatekeeper(const fs::Disk& disk, const std::string& real_path, const ImageFile& file,
                              const macho::Slice& slice);

}  // namespace rpathfix::dyld
