#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "base/memo.h"
#include "repair/remedy.h"
#include "scan/activated_env.h"

namespace rpathfix::repair {

/// Libraries that many requests are held against. Threads may share it.
class LibraryList {
 public:
  /// The paths are real. `env` must outlive this.
  LibraryList(const scan::ActivatedEnv& env, std::vector<std::string> paths);

  /// Sorted, each once.
  const std::vector<std::string>& paths() const { return paths_; }
  std::size_t size() const { return paths_.size(); }
  bool contains(const std::string& path) const { return std::ranges::binary_search(paths_, path); }

  /// The first few that are part of the environment and whose fit is proven.
  std::vector<std::string> proven_for(const Faults& faults, std::size_t most) const;

 private:
  struct Library {
    const std::string* path = nullptr;
    const macho::Exports* exports = nullptr;  ///< Null if it re-exports others, and so may have any symbol.
  };
  const std::vector<Library>& for_arch(const std::string& arch) const;

  const scan::ActivatedEnv* env_;
  std::vector<std::string> paths_;
  std::unique_ptr<const Memo<std::string, std::vector<Library>>> by_arch_;
};

}  // namespace rpathfix::repair
