// A repair goes in five steps: record it, back up the old files, stage the new ones, rename them, and shelve the
// record. Each is on the disk before the next begins, and all that needs room comes before the first rename. Several
// environments are all locked and all staged before any of them changes.

#include <ctime>
#include <deque>
#include <exception>
#include <set>

#include "base/fail.h"
#include "base/path.h"
#include "journal/env_lock.h"
#include "journal/reversal.h"
#include "journal/transaction.h"

namespace rpathfix::journal {
namespace {

Record::Entry entry_for(const Prefix& prefix, const Change& change) {
  const std::string_view relative = path::below(change.path, prefix.path()).value_or("");
  if (!path::is_contained(relative)) {
    fail(errc::bad_option, "cannot repair {}: it is outside the environment {}", change.path, prefix.path());
  }
  if (prefix.is_off_limits(relative)) {
    fail(errc::bad_option, "cannot repair {}: it is in the package cache, another environment or conda's records",
         change.path);
  }
  if (change.after.kind == FileState::Kind::file && !change.content) {
    fail(errc::bad_option, "cannot repair {}: its new content is missing", change.path);
  }
  return {std::string(relative), change.description, change.before, change.after, change.owners};
}

Record record_for(const Workspace& workspace, const std::vector<Change>& changes) {
  const Prefix& prefix = workspace.prefix();
  // Whole seconds, which every disk and archive keeps.
  const std::time_t now = std::time(nullptr);
  Record record{.id = workspace.layout().next_id(), .time = in_iso_8601(now), .mtime = now * 1'000'000'000};
  std::set<std::string> new_folders;  // in this order a parent comes first
  for (const Change& change : changes) {
    record.changes.push_back(entry_for(prefix, change));
    record.changes.back().after.mtime = change.is_edit ? std::nullopt : record.mtime;
    for (const std::string_view folder : folders_above(record.changes.back().path)) {
      if (!prefix.has(folder)) new_folders.emplace(folder);
    }
  }
  record.folders.assign(new_folders.begin(), new_folders.end());
  if (const std::optional<std::string> flaw = flaw_in(record)) fail(errc::bad_option, "cannot repair: {}", *flaw);
  return record;
}

/// Also notes each file's time, for undo to put back.
void check_as_planned(const Prefix& prefix, Record& record) {
  for (Record::Entry& change : record.changes) {
    const FileState now = prefix.state(change.path);
    if (now != change.before)
      fail(errc::changed, "{} has changed since the repair was planned", prefix.at(change.path));
    change.before = now;
  }
}

std::vector<std::string> folders_written(const Prefix& prefix, const std::vector<Change>& changes) {
  std::vector<std::string> folders;
  folders.reserve(changes.size());
  for (const Change& change : changes) folders.emplace_back(path::parent(entry_for(prefix, change).path));
  return folders;
}

/// A backup is a copy. A hard link would share its bytes with the package cache, where anyone may write over them.
void back_up(Workspace& workspace, const Record& record) {
  const Prefix& prefix = workspace.prefix();
  const std::string pending = workspace.layout().pending();
  const std::string unfinished = JournalLayout::unfinished_backups_in(pending);
  std::vector<Swap> copies;
  for (std::size_t i = 0; i < record.changes.size(); ++i) {
    const Record::Entry& change = record.changes[i];
    if (change.before.kind != FileState::Kind::file) continue;
    copies.push_back({change.path, path::join(unfinished, std::to_string(i)), {}, change.before, change.path});
  }
  stage(workspace, copies);
  workspace.writer().sync(prefix.at(unfinished));
  workspace.writer().rename(prefix.at(unfinished), prefix.at(JournalLayout::backups_in(pending)));
  workspace.writer().sync(prefix.at(pending));
}

/// One environment's part of a repair. It holds that environment's locks.
class Application {
 public:
  /// `batch` must outlive this.
  explicit Application(const Batch& batch)
      : changes_(batch.changes),
        workspace_(batch.site),
        lock_(batch.site, workspace_, folders_written(workspace_.prefix(), changes_)) {
    refuse_if_interrupted(workspace_);
    record_ = record_for(workspace_, changes_);
    check_as_planned(workspace_.prefix(), record_);
  }

  void prepare() {
    workspace_.begin(record_);
    back_up(workspace_, record_);
    for (std::size_t i = 0; i < changes_.size(); ++i) {
      const Record::Entry& change = record_.changes[i];
      swaps_.push_back(
          {change.path, staged_path(record_, i), change.before, change.after, change.path, changes_[i].content});
    }
    for (const std::string& folder : record_.folders) workspace_.ensure_folder(folder);
    remove_staged(workspace_, record_);  // a repair that was given up on had the same number
    stage(workspace_, swaps_);
  }

  void replace() {
    for (const Swap& swap : swaps_) {
      if (swap_in(workspace_, swap)) continue;
      fail(errc::changed, "another program changed {} just now", workspace_.prefix().at(swap.path));
    }
    remove_staged(workspace_, record_);
    sync_folders(workspace_, record_);
  }

  Receipt finish() {
    workspace_.finish(record_.id, Receipt::State::applied);
    is_finished_ = true;
    return receipt_for(workspace_.prefix(), record_, Receipt::State::applied);
  }

  /// From whichever step it had reached. Returns what the user must do if that fails, and otherwise "".
  std::string roll_back() {
    try {
      if (is_finished_) workspace_.reopen(record_.id);
      if (!workspace_.prefix().has(workspace_.layout().pending())) return {};
      Reversal reversal = plan_reversal(workspace_, record_, Receipt::State::interrupted);
      reverse(workspace_, record_, reversal);
      try {
        sync_folders(workspace_, record_);
      } catch (const Error&) {
        if (!reversal.swaps.empty()) throw;  // else no target was touched, and the disk may be too full to sync
      }
      workspace_.discard(workspace_.layout().pending());
      return {};
    } catch (const Error& error) {
      return fmt::format("; then rolling it back failed: {}. Put that right and run {}", error.what(),
                         undo_command(workspace_));
    }
  }

 private:
  const std::vector<Change>& changes_;
  Workspace workspace_;
  EnvLock lock_;
  Record record_;
  std::vector<Swap> swaps_;
  bool is_finished_ = false;
};

}  // namespace

std::vector<Receipt> apply_all(const std::vector<Batch>& batches, const Confirmations& confirm) {
  std::deque<Application> applications;
  for (const Batch& batch : batches) {
    if (!batch.changes.empty()) applications.emplace_back(batch);
  }
  if (applications.empty()) return {};
  if (confirm.once_locked) confirm.once_locked();

  std::vector<Receipt> receipts;
  try {
    for (Application& application : applications) application.prepare();
    if (confirm.before_replacing) confirm.before_replacing();
    for (Application& application : applications) application.replace();
    for (Application& application : applications) receipts.push_back(application.finish());
  } catch (const std::exception& cause) {
    std::string left_to_do;
    for (Application& application : applications) left_to_do += application.roll_back();
    if (left_to_do.empty()) throw;
    fail(errc::half_applied, "the repair is half applied: {}{}", cause.what(), left_to_do);
  }
  return receipts;
}

}  // namespace rpathfix::journal
