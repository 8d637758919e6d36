#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cure/difference.h"
#include "cure/search/catalog.h"
#include "env/records/package_changes.h"

namespace rpathfix::cure {

/// What a search of one environment's channels has found.
struct Search {
  struct Found {
    Cure cure;
    Ids requests;  ///< Those that it ends.
  };
  /// At most one is a transaction, and then it is the only one.
  std::vector<Found> found;
  std::vector<env::BuildChange> changes;  ///< That transaction's.
  installers::Steps installs;             ///< Those of its steps that install.

  Ids unmended;                   ///< The requests for which nothing fits.
  std::vector<Attempt> attempts;  ///< For those.
  Words notes;                    ///< Sentences on what stood in their way.

  std::size_t listings = 0;
  std::size_t downloads = 0;
  std::uint64_t bytes = 0;
};

/// Looks for builds with which each of the findings is gone, and nothing else fails. A finding is given by its
/// requests.
Search search(const scan::ActivatedEnv& env, const std::vector<Ids>& findings, const Catalog& catalog);

}  // namespace rpathfix::cure
