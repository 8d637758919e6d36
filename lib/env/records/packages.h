#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "env/records/file_list.h"
#include "fs/disk.h"

namespace rpathfix::env {

/// A package's claim on a path.
struct Owner {
  const Package* package = nullptr;  ///< Lives as long as the Packages that gave it.
  std::string path;                  ///< The prefix joined to `file.path`.
  RecordedFile file;
};

struct UnreadableRecord {
  std::string path;
  std::string reason;
};

class RecordStore;

/// The packages installed in one prefix, from conda-meta and from the dist-info folders that conda did not install.
/// A record is parsed only when an answer needs it, and one that cannot be read is left out. Threads may share this.
class Packages {
 public:
  /// `prefix` and `site_packages` are real paths. `disk` must outlive this. `jobs` is as for parallel_for(). With
  /// a `store`, it shares what it parses.
  Packages(const fs::Disk& disk, std::string prefix, const std::vector<std::string>& site_packages, unsigned jobs = 1,
           std::shared_ptr<const RecordStore> store = {});
  Packages(const Packages&) = delete;
  Packages& operator=(const Packages&) = delete;
  ~Packages();

  /// Who lists an absolute path, which need not exist: conda packages first, each kind by name. Links are followed
  /// in its folder but not in its last name, and letter case does not count.
  std::vector<Owner> owners(const std::string& path) const;
  /// The package of the first owner, or null.
  const Package* owner(const std::string& path) const;
  /// Every recorded path whose last name is `leaf`, in the same order.
  std::vector<Owner> with_leaf(std::string_view leaf) const;

  /// The paths ending in .so or .dylib that records list, sorted.
  const std::vector<std::string>& listed_binaries() const;
  /// The packages that conda did not install.
  std::vector<const Package*> wheels() const;

  /// The package of that name, a conda package before a wheel; or null.
  const Package* find(std::string_view name) const;
  /// A package, and then the installed ones that it depends on, directly or not.
  std::vector<const Package*> with_dependencies(const Package& package) const;
  /// Whether `package` needs `dependency`, directly or through other installed packages.
  bool depends_on(const Package& package, const Package& dependency) const;
  /// The installed packages that depend on it directly, in the order of all().
  const std::vector<const Package*>& requirers_of(const Package& package) const;
  const FileList& files(const Package& package) const;

  /// These three parse every record. The subdir is that of most of the packages, or "".
  std::string subdir() const;
  std::vector<const Package*> all() const;
  std::vector<UnreadableRecord> unreadable() const;

 private:
  class Records;
  std::unique_ptr<const Records> records_;
};

}  // namespace rpathfix::env
