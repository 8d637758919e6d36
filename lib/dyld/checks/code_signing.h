#pragma once

#include <optional>
#include <string>

#include "dyld/checks/judge.h"

/// The kernel's part in loading. Its source is not dyld's, so these rules and their words come from public reports.
namespace rpathfix::dyld {

/// Why the kernel would refuse to let dyld map this library.
Objection refused_signature(const Config& config, const Found& found, const macho::Slice& slice);

/// The complaint about a signature that cannot be registered.
std::string invalid_signature_text(const Profile& profile, const Found& found, const macho::Slice& slice);

/// Why the kernel would kill a process that has mapped this image.
std::optional<std::string> fatal_signature(const Config& config, const LoadedImage& image);

}  // namespace rpathfix::dyld
