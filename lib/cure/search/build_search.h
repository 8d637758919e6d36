#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cure/search/judge.h"

namespace rpathfix::cure {

/// Builds with which a goal is reached.
struct Solution {
  Selection selection;
  /// With them in place. Nothing if they could not be downloaded, and only the listing speaks for them.
  std::optional<diagnose::Diagnosis> diagnosis;
  bool needs_repair = false;  ///< A safe repair of files must follow.
};

/// What searches have learnt that is worth telling when they find nothing.
struct SearchLog {
  std::vector<Attempt> attempts;
  std::set<std::string> pins;  ///< Those that kept builds from being tried.
  bool gave_up = false;        ///< Before every build was tried.
};

/// Goes on from `start`, whose diagnosis is `diagnosis`. With a `first` suspect, it begins with that one alone.
std::optional<Solution> search_builds(const Goal& goal, Selection start, const diagnose::Diagnosis& diagnosis,
                                      const Declarations& declarations, Shelf& shelf, SearchLog& log,
                                      const std::optional<Suspect>& first = {});

}  // namespace rpathfix::cure
