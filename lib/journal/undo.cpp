#include <algorithm>

#include "base/fail.h"
#include "base/path.h"
#include "base/text.h"
#include "journal/client_entry.h"
#include "journal/env_lock.h"
#include "journal/reversal.h"
#include "journal/transaction.h"

namespace rpathfix::journal {
namespace {

using State = Receipt::State;

struct Chosen {
  State state;
  Record record;
};

[[noreturn]] void nothing_to_undo(const Prefix& prefix, const std::string& id) {
  if (id.empty())
    fail(errc::not_found,
         "there is no repair to undo in {}; a change of packages goes back by the command that `fix` printed",
         prefix.path());
  fail(errc::not_found, "there is no repair {} in {}", id, prefix.path());
}

/// An interrupted repair that cannot be undone blocks every other, so the message must say how to get past it.
template <typename Step>
auto with_way_out(const Workspace& workspace, State state, const Step& step) {
  const JournalLayout& layout = workspace.layout();
  const std::string folder = workspace.prefix().has(layout.pending()) ? layout.pending() : layout.client();
  try {
    return step();
  } catch (const Error& error) {
    if (state != State::interrupted || error.code() == errc::changed) throw;
    fail(error.code().c_str(), "{}. To give up on this repair and leave the files as they are, move {} elsewhere",
         error.what(), workspace.prefix().at(folder));
  }
}

Chosen choose(const Workspace& workspace, const std::string& id) {
  const JournalLayout& layout = workspace.layout();
  if (workspace.prefix().has(layout.pending())) {
    Record record = with_way_out(workspace, State::interrupted, [&] { return layout.read(State::interrupted, 0); });
    if (id.empty() || parse_id(id) == record.id) return {State::interrupted, std::move(record)};
  }
  refuse_if_interrupted(workspace);

  if (id.empty()) {
    const std::vector<RepairId> applied = layout.ids(State::applied);
    if (!applied.empty()) return {State::applied, layout.read(State::applied, applied.back())};
  } else if (const std::optional<RepairId> number = parse_id(id)) {
    for (const State state : {State::applied, State::undone}) {
      if (workspace.prefix().has(layout.folder(state, *number))) return {state, layout.read(state, *number)};
    }
  }
  nothing_to_undo(workspace.prefix(), id);
}

void refuse_if_changed(const Workspace& workspace, const Record& record, const Reversal& reversal) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> changed;
  for (const auto& [index, difference] : reversal.differences) {
    if (difference.kind != Drift::Kind::content) continue;
    changed.push_back(
        fmt::format("{} has changed since ({})", workspace.prefix().at(record.changes[index].path), difference.clause));
  }
  if (changed.empty()) return;
  const char* them = changed.size() == 1 ? "that file as it is" : "those files as they are";
  if (changed.size() > most_named + 1) {
    changed[most_named] = fmt::format("and so have {} more", changed.size() - most_named);
    changed.resize(most_named + 1);
  }
  fail(errc::changed, "cannot undo all of repair {}: {}. To leave {} and undo the rest, run {}", record.id,
       text::join(changed, "; "), them, undo_command(workspace, {"--skip-changed", std::to_string(record.id)}));
}

void require_writable(const Workspace& workspace, const Chosen& chosen, const Reversal& reversal) {
  std::vector<std::string> folders = {workspace.layout().folder(chosen.state, chosen.record.id),
                                      workspace.layout().state_folder(State::undone)};
  for (const auto& [index, swap] : reversal.swaps) folders.emplace_back(path::parent(swap.path));
  workspace.require_writable(folders);
}

/// After a failure: if no file has been put back yet, the repair is simply applied again.
bool call_off(Workspace& workspace, const Record& record, const Reversal& reversal) {
  const Prefix& prefix = workspace.prefix();
  const auto untouched = [&](const auto& swap) { return prefix.state(swap.second.path) != swap.second.to; };
  bool called_off = false;
  attempt([&] {
    if (prefix.has(workspace.layout().pending())) {
      if (!std::ranges::all_of(reversal.swaps, untouched)) return;
      remove_staged(workspace, record);
      workspace.finish(record.id, State::applied);
    }
    called_off = true;
  });
  return called_off;
}

void put_back(Workspace& workspace, const Chosen& chosen, Reversal& reversal) {
  const Record& record = chosen.record;
  try {
    if (chosen.state == State::applied) {
      workspace.ensure_folder(workspace.layout().state_folder(State::undone));  // so that finishing needs no room
      workspace.reopen(record.id);
    }
    reverse(workspace, record, reversal);
    sync_folders(workspace, record);
    workspace.finish(record.id, State::undone);
  } catch (const Error& error) {
    if (chosen.state == State::applied && call_off(workspace, record, reversal)) throw;
    fail(errc::half_applied, "repair {} is not fully undone: {}. Put that right and run {}", record.id, error.what(),
         undo_command(workspace));
  }
}

void drop_backups(Workspace& workspace, RepairId id) {
  const std::string folder = workspace.layout().folder(State::undone, id);
  attempt([&] {
    workspace.remove_tree(JournalLayout::backups_in(folder));
    workspace.remove_tree(JournalLayout::unfinished_backups_in(folder));
  });
}

}  // namespace

Receipt undo(const Site& site, const std::string& id, const UndoOptions& options) {
  Workspace workspace(site);
  const Prefix& prefix = workspace.prefix();
  // Said without taking mamba's lock, which a read-only environment would not allow.
  if (!prefix.has(workspace.layout().root())) nothing_to_undo(prefix, id);

  const EnvLock lock(site, workspace);
  if (const JournalLayout& layout = workspace.layout(); prefix.has(layout.client()) && !prefix.has(layout.pending())) {
    const ClientRecord record = with_way_out(workspace, State::interrupted, [&] { return layout.read_client(); });
    if (id.empty() || parse_id(id) == record.id) return end_client_entry(workspace, record);
  }
  const Chosen chosen = choose(workspace, id);
  Receipt receipt = receipt_for(prefix, chosen.record, State::undone);
  if (chosen.state == State::undone) return receipt;

  Reversal reversal = with_way_out(workspace, chosen.state, [&] {
    return plan_reversal(workspace, chosen.record, chosen.state, options.owners_of);
  });
  if (chosen.state == State::applied && !options.skip_changed) refuse_if_changed(workspace, chosen.record, reversal);
  require_writable(workspace, chosen, reversal);
  put_back(workspace, chosen, reversal);

  for (auto& [index, difference] : reversal.differences) {
    receipt.changes[index].skipped = difference.kind != Drift::Kind::mode;
    receipt.changes[index].difference = std::move(difference.clause);
  }
  // The backup of a file that was skipped may be the last copy of it.
  if (std::ranges::none_of(receipt.changes, &Receipt::Item::skipped)) drop_backups(workspace, chosen.record.id);
  return receipt;
}

}  // namespace rpathfix::journal
