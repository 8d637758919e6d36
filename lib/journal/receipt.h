#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "env/records/package_changes.h"

namespace rpathfix::journal {

/// What the journal says about one repair.
struct Receipt {
  enum class State : std::uint8_t { applied, interrupted, undone };

  struct Item {
    enum class Kind : std::uint8_t { edit, file, link, package };

    std::string path;  ///< A real path, below where the environment is now.
    std::string description;
    Kind kind = Kind::file;
    /// Set by undo(): the file was no longer the repair's, and was left as it is.
    bool skipped = false;
    /// What undo() found different, as a clause such as "it has been removed".
    std::string difference = {};
  };

  std::string id;      ///< "1", "2" and so on. Empty if there was nothing to apply, or if `problem` hides it.
  std::string prefix;  ///< The real path of the environment, where it is now.
  std::string time;    ///< When the repair began, such as "2026-03-01T10:00:00Z".
  State state = State::applied;
  std::vector<Item> changes;
  /// Why the journal cannot be read: it is damaged, or from a later release. There is then no time and no changes.
  std::string problem;
  /// Set by undo(): what a client did to the packages before it, or rpathfix, was stopped.
  std::vector<env::BuildChange> package_changes = {};
};

/// "applied", "interrupted" or "undone".
const char* name_of(Receipt::State state);

/// "edit", "file", "link" or "package".
const char* name_of(Receipt::Item::Kind kind);

}  // namespace rpathfix::journal
