#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "journal/swap.h"
#include "journal/transaction.h"

namespace rpathfix::journal {

/// How a file differs from what a repair left.
struct Drift {
  enum class Kind : std::uint8_t {
    mode,      ///< It is still the repair's. It is undone, and keeps its new mode.
    not_ours,  ///< It is gone, or someone else wrote the same content. It is left.
    content,   ///< It has other content, or cannot be read. It is left.
  };
  Kind kind = Kind::content;
  std::string clause;  ///< Such as "it has been removed".
};

/// The way back from a repair. It is worked out from the files as they are, not from how far the repair got, so it
/// serves a finished repair, a rollback, a killed repair and a killed undo alike. Both maps go by the change's index.
struct Reversal {
  std::map<std::size_t, Swap, std::greater<>> swaps;
  std::map<std::size_t, Drift> differences;
};

/// Only reads. Throws `malformed` if the record names a path that no repair may write, or a needed backup is damaged.
Reversal plan_reversal(const Workspace& workspace, const Record& record, Receipt::State state,
                       const OwnersOf& owners_of = {});

/// Carries out a reversal of the pending repair, and removes all else that the repair made. A file that another program
/// changes meanwhile is left, and added to the differences. Folders are not synced.
void reverse(Workspace& workspace, const Record& record, Reversal& reversal);

/// The command that a message offers, with any further words.
std::string undo_command(const Workspace& workspace, const std::vector<std::string>& more = {});

/// Throws `half-applied` if a repair is pending. Under a EnvLock, that means that its process is gone.
void refuse_if_interrupted(const Workspace& workspace);

}  // namespace rpathfix::journal
