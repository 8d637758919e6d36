#pragma once

#include <functional>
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

/// The changes to one environment. A path may appear once.
struct Batch {
  Site site;
  std::vector<Change> changes;
};

/// The caller's own looks at the disk, for what the changes rely on. Each throws to call the repair off.
struct Confirmations {
  std::function<void()> once_locked = {};       ///< Every lock is held, and nothing is written yet.
  std::function<void()> before_replacing = {};  ///< Every new file is staged, and none is in place yet.
};

/// Makes every change in every environment, or none. Returns a receipt for each batch that has changes.
///
/// Throws `frozen`, `locked`, `changed` (a file is not as its `before` says, or content is not as `after` says),
/// `bad-option` (a path that no repair may write), `not-found` or `io`, and then nothing was changed. Throws
/// `half-applied` while an interrupted repair awaits undo(), and when rolling back fails too.
std::vector<Receipt> apply_all(const std::vector<Batch>& batches, const Confirmations& confirm = {});

/// The packages that now list a real path, named as in Change::owners. It is called only under the locks.
using OwnersOf = std::function<std::vector<std::string>(const std::string& real_path)>;

struct UndoOptions {
  bool skip_changed = false;
  OwnersOf owners_of = {};
};

/// Reverses the repair `id`. By default that is the interrupted one or an interrupted ClientEntry, else the latest that
/// is still applied. Naming a repair that is already undone does nothing.
///
/// A file that is no longer the repair's is left as it is, and marked `skipped`. If one has other content, a finished
/// repair is refused with `changed`, unless `skip_changed` is set.
///
/// Also throws `not-found` (nothing to undo), `malformed` (a damaged journal or backup, or a later version),
/// `frozen`, `locked` and `io`. Throws `half-applied` if it stopped part way; call it again.
Receipt undo(const Site& site, const std::string& id = "", const UndoOptions& options = {});

/// Every repair of an environment, oldest first. An unreadable journal is a receipt with a `problem`.
std::vector<Receipt> list(const fs::Disk& disk, const std::string& prefix);

/// The repair or undo that has begun and not ended, if any. It reads one journal at most.
/// Files cannot tell whether its process died or is still at work: ask is_running(), or tell the user both.
std::optional<Receipt> interrupted(const fs::Disk& disk, const std::string& prefix);

/// Whether some rpathfix is inside apply_all() or undo() on this environment at this instant, or has a ClientEntry
/// there. It neither waits nor writes.
bool is_running(const Site& site);

/// Whether that is for a ClientEntry. The client's hooks and plugins then check the environment as at any other time.
bool is_client_running(const Site& site);

}  // namespace rpathfix::journal
