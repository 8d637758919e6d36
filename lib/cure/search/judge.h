#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cure/difference.h"
#include "cure/search/ranking.h"

namespace rpathfix::cure {

/// Tells whether a diagnosis is what a search is after: some failures are gone, and no other has come.
class Goal {
 public:
  /// `requests` are those that must stop failing. Every other failure of `before` may stay.
  Goal(const diagnose::Diagnosis& before, Ids requests);

  const Ids& requests() const { return requests_; }
  /// The failures that stand between the diagnosis and the goal, the first to mend first. They point into it.
  std::vector<Failure> open_in(const diagnose::Diagnosis& diagnosis) const;

 private:
  Ids requests_;
  Ids tolerated_;
};

/// Whether these failures lack only a path to a library that is there by now, and a safe repair would give them one.
bool can_be_repaired(const diagnose::Diagnosis& diagnosis, const std::vector<Failure>& failures);

/// "libz.1.dylib lacks _deflate, which curl needs".
std::string failure_in_words(const scan::ActivatedEnv& env, const Failure& failure);

/// The way in which the provider would have to move to end the failure.
Direction direction_in(const scan::ActivatedEnv& env, const Failure& failure);

/// The library that the failure misses. For a broken link, it is what that points to.
std::string library_in(const scan::ActivatedEnv& env, const Failure& failure);

/// The whole environment, with the selection's packages laid over it. Their copies must be on the shelf.
diagnose::Diagnosis diagnosis_with(const Selection& selection, Shelf& shelf);

}  // namespace rpathfix::cure
