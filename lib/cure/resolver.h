#pragma once

#include <string>
#include <vector>

#include "cure/cure.h"
#include "env/records/requirements.h"
#include "package/transaction.h"

namespace rpathfix::cure {

/// What an install command would do, as far as this disk can tell.
struct Resolution {
  package::Transaction transaction;
  std::vector<Spec> dependencies;  ///< Builds on this disk that the wanted ones need too.
  /// Requirements that are met today and would not be. A solver would fail, or remove or move their packages.
  std::vector<env::Requirement> conflicts;
  std::vector<std::string> damaged_folders;  ///< Cached copies that the client would link, damage and all.
  bool has_wanted_files = true;              ///< Every wanted package is in the transaction's `link`.
  bool is_complete = true;                   ///< And the solver has nothing else to change.
};

/// This is no solver: it takes the wanted builds from the disk, adds what they lack, and tests the requirements.
/// Among several builds of a dependency it prefers the one that `revision` took away, if that is not null.
Resolution resolve(const env::Environment& target, const package::LocalPackages& local,
                   const std::vector<env::Requirement>& requirements, const std::vector<Spec>& wanted,
                   const std::string& subdir, const env::Revision* revision);

/// "libffi 3.3 and zlib >=1.2".
std::string in_words(const std::vector<Spec>& specs);

}  // namespace rpathfix::cure
