#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/version.h"
#include "env/records/package.h"

namespace rpathfix::scan {

/// The files of a package that has yet to ship. They are judged as on a user's Mac, and not as on the builder's.
struct Packaged {
  std::vector<std::string> files;  ///< The real paths of its files and links, sorted.
  /// Those that may name the prefix, since an installer writes the user's in its place. Sorted.
  std::vector<std::string> with_prefix;
  /// Of an archive. Files that are installed go by their own records.
  std::optional<env::Package> package = {};
  std::string platform = {};  ///< As it is declared.
  std::optional<Version> oldest_macos = {};
  bool stands_alone = false;        ///< No environment was given for it.
  bool lacks_dependencies = false;  ///< And it requires packages that are not here.

  bool has(const std::string& real_path) const { return std::ranges::binary_search(files, real_path); }
};

}  // namespace rpathfix::scan
