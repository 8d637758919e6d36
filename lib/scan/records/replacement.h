#pragma once

#include <set>
#include <string>

#include "base/memo.h"
#include "scan/activated_env.h"

namespace rpathfix::scan {

/// pip and conda each write over what the other installed, and leave its record behind. The files that are gone are
/// then those of a version that nothing imports, and to put them back would mix two versions.
class Replacements {
 public:
  /// `env` must outlive this.
  explicit Replacements(const ActivatedEnv& env);

  /// Whether the file went because something else took its package's place.
  bool has(const LostFile& file) const;

 private:
  bool has_other_install(const env::Package& package) const;
  bool is_written_over(const env::Package& package, const std::string& top_level_folder) const;
  /// The names in site-packages of the dist-info folders and the like that a package lists.
  std::set<std::string> metadata_of(const env::Package& package) const;
  bool has_its_metadata(const env::Package& package) const;

  const ActivatedEnv& env_;
  std::string site_;
  Memo<const env::Package*, bool> packages_;
  Memo<std::string, bool> folders_;
};

}  // namespace rpathfix::scan
