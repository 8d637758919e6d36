#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/memo.h"
#include "base/source.h"
#include "base/variables.h"
#include "env/environment.h"
#include "env/records/path_index.h"

namespace rpathfix::package {

using env::Environment;
using env::Package;

/// A file as its package would install it, or why that cannot be had.
struct Restored {
  std::string link_target;  ///< Set for a link.
  SourcePtr content;        ///< Set for a regular file.
  std::uint32_t mode = 0;
  bool prefix_replaced = false;  ///< The prefix was written in, so a Mach-O file must be signed again.
  std::string refusal;           ///< A clause such as "the cached copy is gone too". Empty on success.
  /// The extracted package, if its copy differs from the record. A client would install that damage again.
  std::string damaged_folder;

  explicit operator bool() const { return refusal.empty(); }
};

/// The package caches that one environment can draw on. Threads may share this.
class Cache {
 public:
  /// `environment` must outlive this.
  Cache(const Environment& environment, Variables variables);

  /// The real paths of the caches that exist.
  const std::vector<std::string>& roots() const;

  /// What belongs at `owner.path`. It refuses unless the cached file has the hash that the package recorded.
  Restored restore(const env::Owner& owner) const;

  /// The packages that have a path whose last name is `leaf`, by name. They may be for any subdir. An extracted one has
  /// its folder as its one cache folder. Only if none of those has the path are the archives read.
  std::vector<Package> with_leaf(std::string_view leaf) const;

  /// The extracted packages of this name that a client would find, each with its folder as its one cache folder.
  std::vector<Package> named(std::string_view name) const;

  /// The same for those that would install a file at this path from the prefix.
  std::vector<Package> with_file(const std::string& relative) const;

  /// The same for one folder, wherever it lies.
  std::optional<Package> package_in(const std::string& folder) const;

  /// What an extracted package lists.
  const env::FileList& files_in(const std::string& folder) const;

 private:
  struct Contents {
    std::vector<std::string> extracted;  ///< The folders of packages.
    std::vector<std::string> archives;   ///< Those with no such folder beside them.
  };
  const Contents& contents() const;
  const std::vector<std::string>& extracted() const { return contents().extracted; }
  std::vector<Package> extracted_with_leaf(std::string_view leaf) const;
  std::vector<Package> archived_with_leaf(std::string_view leaf) const;
  const std::vector<std::string>& folders_of(const Package& package) const;
  Restored restore_from(const std::string& folder, const env::RecordedFile& recorded) const;

  const Environment& environment_;
  Variables variables_;
  Lazy<std::vector<std::string>> roots_;
  Lazy<Contents> contents_;
  Lazy<env::PathIndex> index_;
  Lazy<env::PathIndex> archive_index_;
  Memo<std::string, std::vector<std::string>> folders_;
  Memo<std::string, env::FileList> files_;
};

}  // namespace rpathfix::package
