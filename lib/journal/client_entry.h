#pragma once

#include <string>
#include <vector>

#include "fs/descriptor.h"
#include "journal/client_record.h"
#include "journal/receipt.h"
#include "journal/site.h"
#include "journal/workspace.h"

namespace rpathfix::journal {

/// The journal's entry for the time in which a client works for us. It outlives a kill, and undo() then ends it.
class ClientEntry {
 public:
  /// Writes the entry, and moves nothing yet. `record` needs no id, time or mark. Throws `frozen`, `locked`,
  /// `half-applied` or `io`, and then there is no entry.
  ClientEntry(Site site, ClientRecord record);

  /// Sets the folders aside, and stands in for python. Throws `io`; call end() all the same.
  void prepare();

  /// While any process has this open, the entry counts as running.
  int lock() const { return lock_.get(); }

  /// Puts back whatever the client has not replaced, and removes the entry. Throws `half-applied`.
  void end();

 private:
  Site site_;
  Workspace workspace_;
  ClientRecord record_;
  fs::Descriptor lock_;
};

/// What ClientEntry::end() does. For an entry whose process has died, hold an EnvLock.
Receipt end_client_entry(Workspace& workspace, const ClientRecord& record);

/// Whether a process holds the lock of the environment's entry.
bool has_running_entry(const fs::Sysroot& sysroot, const Prefix& prefix);

}  // namespace rpathfix::journal
