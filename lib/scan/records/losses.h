#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "env/records/packages.h"
#include "scan/records/need.h"

namespace rpathfix::scan {

class ActivatedEnv;

/// A path that a record lists, and that no longer gives what its package installed.
struct LostFile {
  enum class How : std::uint8_t {
    deleted,
    with_all_links,  ///< Most of the environment's links are gone, as in a copy that left them out.
    with_its_cache,  ///< It was installed as a soft link into a package cache, and that link is broken.
    diverted,        ///< python's link leads out of the environment.
  };
  std::string path;
  const env::Package* package = nullptr;
  Need need = Need::data;
  How how = How::deleted;
};

/// Compares every record with the disk. The result is sorted by path. It leaves out the files of a package that another
/// installer has replaced, those for another python, and spare ones that were merely deleted.
std::vector<LostFile> lost_files_of(const ActivatedEnv& env);

/// Whether a client made this link in place of a file, as it does with --always-softlink.
bool is_soft_linked(const fs::Disk& disk, const std::string& link, std::string_view relative);

/// The environment's soft link to this file in a package cache, or "". dyld goes by a file's real path, so a binary
/// that was installed in that way looks for its libraries in the cache.
std::string soft_link_to(const ActivatedEnv& env, const std::string& cached_file);

}  // namespace rpathfix::scan
