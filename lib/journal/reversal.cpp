#include "journal/reversal.h"

#include <algorithm>

#include "base/escape.h"
#include "base/fail.h"
#include "base/lists.h"
#include "journal/client_entry.h"

namespace rpathfix::journal {
namespace {

constexpr std::uint32_t set_id_bits = 06000;

void check_paths(const Prefix& prefix, const Record& record) {
  const auto check = [&](const std::string& path) {
    if (!prefix.is_off_limits(path)) return;
    fail(errc::malformed, "the journal of repair {} names {}, where no repair may write", record.id, prefix.at(path));
  };
  for (const std::string& folder : record.folders) check(folder);
  for (const Record::Entry& change : record.changes) check(change.path);
}

void check_backup(const Prefix& prefix, const std::string& backup, const Record::Entry& change) {
  const FileState saved = prefix.state(backup);
  // Copying an environment may change a backup's mode, but a journal's word alone must not make a file setuid.
  if (saved.sha256 != change.before.sha256 || (change.before.mode & set_id_bits & ~saved.mode) != 0) {
    fail(errc::malformed, "the backup of {} is missing or damaged ({}); reinstall its package to get it back",
         prefix.at(change.path), prefix.at(backup));
  }
}

Drift other_content(const FileState& now, const FileState& ours) {
  if (now.kind == FileState::Kind::absent) return {Drift::Kind::not_ours, "it has been removed"};
  if (now.kind == FileState::Kind::link) return {.clause = "it is now a link to " + now.target};
  if (now.kind == FileState::Kind::other) return {.clause = "it is no longer a file or a link in that folder"};
  return {.clause = ours.kind == FileState::Kind::link ? "it is now a file, and not a link" : "it has other content"};
}

/// Tells whether a file that has the repair's content is also the repair's work.
class Authorship {
 public:
  Authorship(const Workspace& workspace, const Record& record, Receipt::State state, const OwnersOf& owners_of)
      : prefix_(workspace.prefix()),
        record_(record),
        owners_of_(owners_of),
        is_finished_(state == Receipt::State::applied) {
    const std::string folder = workspace.layout().folder(state, record.id);
    has_begun_ = !prefix_.has(JournalLayout::unfinished_backups_in(folder));
    has_true_times_ = record.mtime == prefix_.lstat(JournalLayout::record_in(folder)).value.mtime;
  }

  /// What shows that it is not, as a clause; or "".
  std::string doubt(std::size_t index, const FileState& now) const {
    const Record::Entry& change = record_.changes[index];
    if (!has_begun_ || (!is_finished_ && prefix_.state(staged_path(record_, index)) == change.after)) {
      return "the repair never wrote it";
    }
    if (change.owners && owners_of_) {
      for (const std::string& owner : owners_of_(prefix_.at(change.path))) {
        if (std::ranges::count(*change.owners, owner) == 0) return fmt::format("the package {} now owns it", owner);
      }
    }
    // A reinstall of the same build leaves the owner as it was.
    return has_true_times_ && change.after.mtime && now.mtime != change.after.mtime ? "it has been written again" : "";
  }

 private:
  const Prefix& prefix_;
  const Record& record_;
  const OwnersOf& owners_of_;
  bool is_finished_;
  bool has_begun_ = false;
  bool has_true_times_ = false;
};

}  // namespace

Reversal plan_reversal(const Workspace& workspace, const Record& record, Receipt::State state,
                       const OwnersOf& owners_of) {
  const Prefix& prefix = workspace.prefix();
  check_paths(prefix, record);
  const Authorship authorship(workspace, record, state, owners_of);

  Reversal reversal;
  for (std::size_t i = 0; i < record.changes.size(); ++i) {
    const Record::Entry& change = record.changes[i];
    if (prefix.is_denied(change.path)) {
      reversal.differences[i] = {.clause = "it cannot be read: permission denied"};
      continue;
    }
    const FileState now = prefix.state(change.path);
    if (now != change.after && now.has_content_of(change.before)) continue;
    if (!now.has_content_of(change.after)) {
      reversal.differences[i] = other_content(now, change.after);
      continue;
    }
    if (std::string doubt = authorship.doubt(i, now); !doubt.empty()) {
      reversal.differences[i] = {Drift::Kind::not_ours, std::move(doubt)};
      continue;
    }
    Swap swap{change.path, staged_path(record, i), now, change.before, change.path};
    if (change.before.kind == FileState::Kind::file) {
      check_backup(prefix, JournalLayout::backup_in(workspace.layout().folder(state, record.id), i), change);
      swap.model = JournalLayout::backup_in(workspace.layout().pending(), i);
      if (now.mode != change.after.mode) {
        swap.to.mode = now.mode & ~(set_id_bits & ~change.before.mode);
        reversal.differences[i] = {Drift::Kind::mode, fmt::format("it keeps its new mode, {:04o}", swap.to.mode)};
      }
    }
    reversal.swaps.emplace(i, std::move(swap));
  }
  return reversal;
}

void reverse(Workspace& workspace, const Record& record, Reversal& reversal) {
  std::vector<Swap> swaps;
  swaps.reserve(reversal.swaps.size());
  for (const auto& [index, swap] : reversal.swaps) swaps.push_back(swap);
  remove_staged(workspace, record);
  stage(workspace, swaps);
  for (const auto& [index, swap] : reversal.swaps) {
    if (!swap_in(workspace, swap)) reversal.differences[index] = {.clause = "another program changed it just now"};
  }
  remove_staged(workspace, record);
  for (std::size_t i = record.folders.size(); i-- > 0;) workspace.remove_if_empty(record.folders[i]);
}

std::string undo_command(const Workspace& workspace, const std::vector<std::string>& more) {
  std::vector<std::string> words = {"rpathfix", "undo", "-p", workspace.prefix().path()};
  if (const std::string& sysroot = workspace.sysroot().folder(); !sysroot.empty())
    append(words, {"--sysroot", sysroot});
  append(words, more);
  return "`" + escape::command(words) + "`";
}

void refuse_if_interrupted(const Workspace& workspace) {
  const Prefix& prefix = workspace.prefix();
  // A post-link hook may run inside the transaction that an entry is for.
  const bool has_lost_client =
      prefix.has(workspace.layout().client()) && !has_running_entry(workspace.sysroot(), prefix);
  if (!prefix.has(workspace.layout().pending()) && !has_lost_client) return;
  fail(errc::half_applied, "a repair of {} was interrupted; run {} first", prefix.path(), undo_command(workspace));
}

}  // namespace rpathfix::journal
