#pragma once

#include <optional>
#include <string>
#include <vector>

#include "env/records/package.h"
#include "fs/disk.h"

/// pip and uv write direct_url.json for a package that they took from a folder, an archive or a repository. An index
/// may have a package of the same name, and that one is a stranger's.
namespace rpathfix::env {

struct DirectUrl {
  std::string place;  ///< For people: the folder or the URL. "" if nothing tells.
  /// What `pip install` takes for the same source again, and for its newest state. None if that is out of reach.
  std::vector<std::string> same = {};
  std::vector<std::string> newest = {};
};

/// Nothing for a conda package, and for a wheel that came from an index.
std::optional<DirectUrl> direct_url_of(const fs::Disk& disk, const Package& package);

}  // namespace rpathfix::env
