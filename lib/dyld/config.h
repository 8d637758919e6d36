#pragma once

#include <optional>
#include <string>

#include "dyld/process.h"
#include "dyld/profile.h"
#include "dyld/search/overrides.h"
#include "dyld/search/permissions.h"
#include "dyld/search/shared_cache.h"

namespace rpathfix::dyld {

/// What is settled when a process starts, and holds for every search in it.
struct Config {
  /// With a program, `settings.arch` may be empty.
  Config(const fs::Disk& on_disk, const ImageStore& from_store, Settings chosen, std::optional<LoadedImage> launched);

  const fs::Disk& disk;
  const ImageStore& store;
  Settings settings;
  Profile profile;
  SharedCache cache;
  std::optional<LoadedImage> program;  ///< Image 0, if there is one.
  std::string arch;
  std::uint32_t platform;  ///< macOS or Catalyst.
  Permissions permissions;
  Overrides overrides;

  /// Where a path leads; a relative one starts at the working directory. After an error only the error is of use.
  const fs::Resolved& resolve(const std::string& path) const;
  /// dyld's own realpath: of the file if there is one, else of its folder.
  std::optional<std::string> real_path(const std::string& path) const;
  /// Whether the kernel insists on valid signatures, as it does for arm64, and they are to be checked.
  bool enforces_signatures() const { return settings.check_signatures && arch.starts_with("arm64"); }
};

}  // namespace rpathfix::dyld
