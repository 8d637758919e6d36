#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "env/records/package.h"
#include "package/archive_format.h"

namespace rpathfix::package {

/// What a conda package says about itself, in its info folder.
struct ArchiveInfo {
  env::Package package;
  std::vector<env::RecordedFile> files;
};

/// The name without its .conda or .tar.bz2, or "" if it has neither.
std::string_view archive_stem(std::string_view name);

/// Reads no further than it must. Nothing for a damaged archive, or one whose info lies past the limit.
std::optional<ArchiveInfo> read_archive_info(const Source& content, ArchiveFormat format);

}  // namespace rpathfix::package
