#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fs/disk.h"
#include "journal/change.h"
#include "journal/receipt.h"
#include "journal/site.h"

/// Repairs that happen whole or not at all, and can be undone after any crash. docs/journal.md has the format.
/// For a write that needs no journal, see journal/single_file.h.
namespace rpathfix::journal {

/// Makes every change, or none. A path may appear once. With no changes, nothing is checked or written.
///
/// Throws `frozen`, `locked`, `changed` (a file is not as its `before` says, or content is not as `after` says),
/// `bad-option` (a path that no repair may write), `not-found` or `io`, and then nothing was changed. Throws
/// `half-applied` while an interrupted repair awaits undo(), and when rolling back fails too.
Receipt apply(const Site& site, const std::vector<Change>& changes);

/// Reverses the repair `id`. By default that is the interrupted one, else the latest that is still applied.
///
/// A finished repair is refused with `changed` if one of its files has changed since. In an interrupted one, such a
/// file is left as it is, and marked `kept`. Naming a repair that is already undone does nothing.
///
/// Also throws `not-found` (nothing to undo), `malformed` (a damaged journal or backup, or a later version),
/// `frozen`, `locked` and `io`. Throws `half-applied` if it stopped part way; call it again.
Receipt undo(const Site& site, const std::string& id = "");

/// Every repair of an environment, oldest first. An unreadable journal is a receipt with a `problem`.
std::vector<Receipt> list(const fs::Disk& disk, const std::string& prefix);

/// The repair or undo that has begun and not ended, if any. It reads one journal at most.
/// Files cannot tell whether its process died or is still at work: ask is_running(), or tell the user both.
std::optional<Receipt> interrupted(const fs::Disk& disk, const std::string& prefix);

/// Whether some rpathfix is inside apply() or undo() on this environment at this instant. It neither waits nor writes.
bool is_running(const Site& site);

}  // namespace rpathfix::journal
