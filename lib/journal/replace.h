#pragma once

#include <string>

#include "fs/disk.h"
#include "fs/writer.h"
#include "journal/change.h"

namespace rpathfix::journal {

/// Puts what waits at `staged` in the place of `target`, or with an absent `to` removes `target`. If another program
/// has changed `target` so that it is no longer `from`, even at the last instant, its file stays and this is false.
/// The time of `from` counts if it has one. Paths are real, and in one folder. Either way, what is then left at
/// `staged` is the caller's to remove. Throws `io`.
[[nodiscard]] bool replace_if_unchanged(fs::Writer& writer, const fs::Disk& disk, const std::string& staged,
                                        const std::string& target, const FileState& from, const FileState& to);

}  // namespace rpathfix::journal
