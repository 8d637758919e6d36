#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/memo.h"
#include "repair/library_list.h"
#include "repair/remedy.h"
#include "scan/activated_env.h"

namespace rpathfix::repair {

/// Points dangling links at libraries. What it learns of a folder or a package serves all their links. Threads may
/// share it.
class Repointer {
 public:
  /// `env` must outlive this.
  Repointer(const scan::ActivatedEnv& env, RemedyScope remedy_scope) : env_(env), remedy_scope_(remedy_scope) {}

  /// Each points the link at a library that has the symbols which the faults' requesters need. The links beside it that
  /// have lost the same file go with it, but for those in `needed`, which have tasks of their own. `needed` must
  /// outlive this.
  Remedies remedies_for(const std::string& link, const Faults& faults, const std::vector<std::string>& needed) const;

 private:
  struct Target;
  using Paths = std::vector<std::string>;

  const LibraryList& declared_libraries(const std::string& link) const;
  const LibraryList& libraries_beside(const std::string& link) const;
  std::vector<Target> targets_for(const std::string& link, const Faults& faults) const;
  const Paths& links_to_same_file(const std::string& link, const Paths& needed) const;

  const scan::ActivatedEnv& env_;
  RemedyScope remedy_scope_;
  Memo<const env::Package*, LibraryList> declared_;
  Memo<std::string, LibraryList> in_folders_;
  Memo<std::string, std::map<std::string, Paths>> links_by_lost_file_;  ///< For each folder.
  Memo<std::string, Paths> unneeded_links_;
};

}  // namespace rpathfix::repair
