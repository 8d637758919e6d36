// The questions that only read. They take no lock, so a repair may move between shelves while they look.

#include <algorithm>
#include <cerrno>
#include <utility>

#include "fs/disk_view.h"
#include "fs/file_lock.h"
#include "journal/client_entry.h"
#include "journal/layout.h"
#include "journal/transaction.h"
#include "rpathfix/error.h"

namespace rpathfix::journal {
namespace {

/// Nothing if the folder is not, or no longer, there.
template <typename Read>
std::optional<Receipt> receipt_in(const Prefix& prefix, const std::string& folder, Receipt::State state, RepairId id,
                                  const Read& read) {
  if (!prefix.has(folder)) return std::nullopt;
  try {
    return receipt_for(prefix, read(), state);
  } catch (const Error& error) {
    if (!prefix.has(folder)) return std::nullopt;
    return Receipt{
        .id = id == 0 ? "" : std::to_string(id), .prefix = prefix.path(), .state = state, .problem = error.what()};
  }
}

std::optional<Receipt> look_up(const Prefix& prefix, const JournalLayout& layout, Receipt::State state, RepairId id) {
  std::optional<Receipt> repair =
      receipt_in(prefix, layout.folder(state, id), state, id, [&] { return layout.read(state, id); });
  if (repair || state != Receipt::State::interrupted) return repair;
  return receipt_in(prefix, layout.client(), state, id, [&] { return layout.read_client(); });
}

}  // namespace

std::vector<Receipt> list(const fs::Disk& disk, const std::string& prefix) {
  const Prefix files(disk, prefix);
  const JournalLayout layout(files);
  std::vector<Receipt> receipts;
  const auto add = [&](Receipt::State state, RepairId id) {
    if (std::optional<Receipt> receipt = look_up(files, layout, state, id)) receipts.push_back(std::move(*receipt));
  };
  for (const Receipt::State state : {Receipt::State::applied, Receipt::State::undone}) {
    for (const RepairId id : layout.ids(state)) add(state, id);
  }
  add(Receipt::State::interrupted, 0);
  std::ranges::sort(receipts, {}, [](const Receipt& receipt) { return parse_id(receipt.id).value_or(last_id + 1); });
  return receipts;
}

std::optional<Receipt> interrupted(const fs::Disk& disk, const std::string& prefix) {
  if (!disk.resolve(prefix).is_folder()) return std::nullopt;
  const Prefix files(disk, prefix);
  return look_up(files, JournalLayout(files), Receipt::State::interrupted, 0);
}

bool is_running(const Site& site) {
  const fs::Disk disk(fs::disk_view(site.sysroot));
  return fs::lock_whole(site.sysroot, disk.resolve(site.prefix).path, fs::Sharing::shared).error == EWOULDBLOCK ||
         is_client_running(site);
}

bool is_client_running(const Site& site) {
  const fs::Disk disk(fs::disk_view(site.sysroot));
  return disk.resolve(site.prefix).is_folder() && has_running_entry(site.sysroot, Prefix(disk, site.prefix));
}

}  // namespace rpathfix::journal
