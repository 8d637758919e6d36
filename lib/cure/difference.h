#pragma once

#include <set>
#include <string>
#include <vector>

#include "diagnose/diagnosis.h"
#include "package/transaction.h"

namespace rpathfix::cure {

using Ids = std::set<std::string>;

/// What a finding's failures ask for. They are the same before and after a change of packages, even when the file that
/// asks has a new name, and whether the library is then absent, refused or short of a symbol.
Ids request_ids_of(const scan::ActivatedEnv& env, const diagnose::Finding& finding);

/// One fault of a finding, or one of its files that no fault is about. It points into the diagnosis.
struct Failure {
  const diagnose::Finding* finding = nullptr;
  const scan::Fault* fault = nullptr;
  std::string path;  ///< The file at fault.
  std::string request;

  scan::Severity severity() const { return fault != nullptr ? fault->severity : finding->severity; }
  std::string identity() const { return request + '\0' + (fault != nullptr ? fault->symbol : ""); }
};

std::vector<Failure> failures_in(const diagnose::Diagnosis& diagnosis);

/// Whether its library is there, though the search does not lead to it.
bool is_out_of_reach(const diagnose::Finding& finding);

/// What a transaction does to one diagnosis. A failure that an unseen package may prevent is neither new nor mended.
struct Difference {
  std::vector<diagnose::Finding>
      added;  ///< Findings of the later diagnosis that have new failures, with only those files as affected.
  Ids failing_before;
  Ids failing;                  ///< Afterwards.
  Ids undecided;                ///< Those of `failing` that an unseen package may mend.
  Ids out_of_reach;             ///< Those whose library is there by now, though the search does not lead to it.
  bool stops_loading = false;   ///< A program or module that had no failure has one.
  bool uncovers_error = false;  ///< One that failed gets further, and fails in a new way.
};

Difference difference_of(const diagnose::Diagnosis& before, const diagnose::Diagnosis& after,
                         const package::Transaction& transaction);

bool has_any(const Ids& ids, const Ids& among);

}  // namespace rpathfix::cure
