#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "dyld/checks/rejection.h"
#include "dyld/profile.h"
#include "macho/image.h"

namespace rpathfix::dyld {

/// The header validation of macOS 15.4 and later: the first fault of a slice whose load commands can be walked.
Objection validate_header(const macho::Slice& slice, std::uint64_t file_size, const Profile& profile);

struct LaterRefusal {
  Version release;
  Rejection rejection;
};

/// The first release after `macos` whose validation refuses the slice for anything but a duplicate rpath.
std::optional<LaterRefusal> later_refusal(const macho::Slice& slice, std::uint64_t file_size, Version macos);

/// What macOS 27 refuses, whatever the release and the SDK.
Objection zero_fill_fault(const macho::Slice& slice);
Objection string_alignment_fault(const macho::Slice& slice);

/// The checks that macOS 11 makes on such a slice. `strict` is for a program built with SDK 10.15 or later.
Objection validate_for_old_loader(const macho::Slice& slice, const std::string& path, bool strict);

/// The first LC_RPATH that repeats an earlier one, among those that dyld compares.
std::optional<std::string> first_duplicate_rpath(const macho::Slice& slice);

/// Whether dyld must understand this load command to load the file, and this release does not.
bool is_unknown_required_command(std::uint32_t cmd, const Profile& profile);

}  // namespace rpathfix::dyld
