#pragma once

#include <string>
#include <vector>

#include "journal/record.h"
#include "journal/workspace.h"

namespace rpathfix::journal {

/// One path's way from one state to another. A repair and its undoing are both lists of these.
struct Swap {
  std::string path;
  std::string staged;  ///< Where the new file or link waits.
  FileState from;
  FileState to;
  std::string model;  ///< Lends its owner and attributes, and its content if there is no other.
  SourcePtr content;
};

/// Where the change with this index is staged: beside its target, under a name that the journal alone can tell.
std::string staged_path(const Record& record, std::size_t index);

/// Makes every new file and link, syncs it and reads it back. No target changes, so content may read from any.
/// Throws `changed` if one did not come out as its `to`.
void stage(Workspace& workspace, const std::vector<Swap>& swaps);

/// Puts a staged file in its place. False, with the target left as it is, if that is no longer its `from`.
[[nodiscard]] bool swap_in(Workspace& workspace, const Swap& swap);

/// Syncs each folder that a repair changes, if it still exists.
void sync_folders(Workspace& workspace, const Record& record);

/// Removes whatever is still staged for a repair.
void remove_staged(Workspace& workspace, const Record& record);

}  // namespace rpathfix::journal
