#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/memo.h"
#include "env/environment.h"
#include "package/cache.h"

namespace rpathfix::package {

/// A conda package whose files are on this disk.
struct LocalPackage {
  Package package;
  std::string folder;                         ///< The real folder that its paths start from.
  bool is_installed = false;                  ///< That is the prefix of an environment, and not an extracted package.
  std::vector<env::RecordedFile> files = {};  ///< Only with_files() fills it in.
};

/// Finds packages in the caches, and installed in other environments. Threads may share it.
class LocalPackages {
 public:
  /// The disk, the cache and the environments must outlive this.
  LocalPackages(const fs::Disk& disk, const Cache& cache, std::vector<const Environment*> others)
      : disk_(disk), cache_(cache), others_(std::move(others)) {}

  /// Those that can be installed on this subdir: the newest first, and of one build, the cached copies first.
  std::vector<LocalPackage> named(std::string_view name, std::string_view subdir) const;

  /// The copies of exactly this build, the best first. A field that `wanted` leaves empty fits any.
  std::vector<LocalPackage> copies_of(const Package& wanted) const;

  LocalPackage with_files(LocalPackage local) const;

  /// Whether every program, library and link that with_files() listed is there, with its recorded hash, and so is all
  /// its python code.
  bool is_intact(const LocalPackage& local) const;

 private:
  const fs::Disk& disk_;
  const Cache& cache_;
  std::vector<const Environment*> others_;
  Memo<std::string, bool> intact_;
};

/// By conda's order of versions.
bool is_newer(const Package& a, const Package& b);

}  // namespace rpathfix::package
