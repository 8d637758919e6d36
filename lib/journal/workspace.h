#pragma once

#include <string>
#include <vector>

#include "fs/disk.h"
#include "fs/writer.h"
#include "journal/layout.h"
#include "journal/prefix.h"
#include "journal/site.h"
#include "rpathfix/error.h"

namespace rpathfix::journal {

/// Runs a step whose failure loses nothing, such as tidying up, and says whether it worked.
template <typename Step>
bool attempt(const Step& step) {
  try {
    step();
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Removes a path below `prefix`, with all that is in it. No link is followed.
void remove_tree(fs::Writer& writer, const Prefix& prefix, const std::string& top);

/// One environment, open for writing, and the moves of a repair between the journal's shelves. Hold a EnvLock while
/// writing. Paths are relative to the prefix, and a failure throws `io`.
class Workspace {
 public:
  /// Throws `not-found`, or `io` if the journal's place is taken by a link.
  explicit Workspace(const Site& site);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  const fs::Sysroot& sysroot() const { return sysroot_; }
  const fs::Disk& disk() const { return disk_; }
  const Prefix& prefix() const { return prefix_; }
  const JournalLayout& layout() const { return layout_; }
  fs::Writer& writer() { return writer_; }

  /// Throws `io`, with the next step, unless this user may write at each of these files and in each of these folders.
  /// One that is not there yet is judged by the folder that would hold it.
  void require_writable(const std::vector<std::string>& paths) const;

  void ensure_folder(const std::string& folder);
  /// Removes a folder only if it is there and empty.
  void remove_if_empty(const std::string& folder);
  /// Removes something of the journal's own, with all that is in it.
  void remove_tree(const std::string& top) { journal::remove_tree(writer_, prefix_, top); }

  /// Makes a new repair the pending one, durably, with no backups yet.
  void begin(const Record& record);
  /// Makes an applied repair the pending one, durably.
  void reopen(RepairId id);
  /// Shelves the pending repair. If this throws, it is still pending.
  void finish(RepairId id, Receipt::State state);
  /// Forgets the pending repair, or a client's entry. If this throws, it is still there.
  void discard(const std::string& folder);
  /// Removes the draft, and the journal's empty folders. It never throws Error.
  void tidy();

 private:
  void sync(const std::string& path) { writer_.sync(prefix_.at(path)); }
  void rename(const std::string& from, const std::string& to) { writer_.rename(prefix_.at(from), prefix_.at(to)); }

  fs::Sysroot sysroot_;
  fs::Disk disk_;
  Prefix prefix_;
  JournalLayout layout_;
  fs::Writer own_writer_;
  fs::Writer& writer_;
};

}  // namespace rpathfix::journal
