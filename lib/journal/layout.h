#pragma once

#include <string>
#include <vector>

#include "journal/client_record.h"
#include "journal/prefix.h"
#include "journal/receipt.h"
#include "journal/record.h"

namespace rpathfix::journal {

/// Where the journal keeps things, and how to read them. Paths are relative to the prefix.
///
/// Each repair has a folder, and where that folder stands is the repair's state. So every change of state is one
/// rename, no file is ever rewritten, and an interrupted repair is found without looking at the others.
///
///     draft/  ->  pending/  <->  applied/ID/
///                    |
///                    +-------->  undone/ID/
class JournalLayout {
 public:
  using State = Receipt::State;

  /// `prefix` must outlive this.
  explicit JournalLayout(const Prefix& prefix);

  /// conda-meta/rpathfix or .rpathfix. It may not exist yet.
  const std::string& root() const { return root_; }
  /// A repair that has not begun, or has been rolled back. Whoever holds the lock may delete it.
  std::string draft() const { return root_ + "/draft"; }
  std::string pending() const { return root_ + "/pending"; }
  /// Where a ClientEntry stands in place of pending/.
  std::string client() const { return root_ + "/client"; }
  /// The folder of all repairs that are applied, or undone.
  std::string state_folder(State state) const { return root_ + (state == State::undone ? "/undone" : "/applied"); }
  /// The folder of one repair.
  std::string folder(State state, RepairId id) const;

  /// Within a repair's folder.
  static std::string record_in(const std::string& folder) { return folder + "/journal.json"; }
  static std::string client_record_in(const std::string& folder) { return folder + "/client.json"; }
  static std::string backups_in(const std::string& folder) { return folder + "/backups"; }
  static std::string backup_in(const std::string& folder, std::size_t change) {
    return backups_in(folder) + "/" + std::to_string(change);
  }
  /// The name of the backups' folder until all are synced. While it exists, the repair has touched nothing.
  static std::string unfinished_backups_in(const std::string& folder) { return folder + "/saving"; }

  /// The repairs on one shelf, in rising order. Throws `io`.
  std::vector<RepairId> ids(State state) const;
  /// `id` is not used for the interrupted repair. Throws `malformed`, `limit` or `io`.
  Record read(State state, RepairId id) const;
  ClientRecord read_client() const;
  RepairId next_id() const;

 private:
  std::string text_of(const std::string& file) const;
  std::string name_of_journal(const std::string& file) const { return "the journal " + prefix_.at(file); }

  const Prefix& prefix_;
  std::string root_;
};

Receipt receipt_for(const Prefix& prefix, const Record& record, Receipt::State state);
Receipt receipt_for(const Prefix& prefix, const ClientRecord& record, Receipt::State state);

}  // namespace rpathfix::journal
