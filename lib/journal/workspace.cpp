#include "journal/workspace.h"

#include <set>
#include <vector>

#include "base/fail.h"
#include "base/limits.h"
#include "base/path.h"
#include "fs/disk_view.h"
#include "journal/write_access.h"

namespace rpathfix::journal {

void remove_tree(fs::Writer& writer, const Prefix& prefix, const std::string& top) {
  if (!prefix.has(top)) return;
  std::vector<std::string> paths = {top};
  for (std::size_t i = 0; i < paths.size(); ++i) {
    for (const std::string& name : prefix.names(paths[i])) paths.push_back(path::join(paths[i], name));
  }
  for (; !paths.empty(); paths.pop_back()) writer.remove(prefix.at(paths.back()));
}

Workspace::Workspace(const Site& site)
    : sysroot_(site.sysroot),
      disk_(fs::disk_view(site.sysroot)),
      prefix_(disk_, site.prefix),
      layout_(prefix_),
      own_writer_(site.sysroot),
      writer_(site.writer != nullptr ? *site.writer : own_writer_) {
  for (const std::string& folder : {std::string("conda-meta"), layout_.root()}) {
    const fs::OrErrno<fs::Stat> found = prefix_.lstat(folder);
    if (found && found.value.type != fs::FileType::folder) {
      fail(errc::io, "cannot keep a journal in {}: it is a link or a file, not a folder", prefix_.at(folder));
    }
  }
}

void Workspace::require_writable(const std::vector<std::string>& paths) const {
  std::set<std::string> real_paths;
  for (std::string_view relative : std::set<std::string_view>(paths.begin(), paths.end())) {
    while (!relative.empty() && !prefix_.has(relative)) relative = path::parent(relative);
    real_paths.insert(prefix_.at(relative));
  }
  refuse_if_unwritable(writer_, disk_, real_paths);
}

void Workspace::ensure_folder(const std::string& folder) {
  try {
    if (!prefix_.has(folder)) writer_.make_folder(prefix_.at(folder));
  } catch (const Error&) {
    if (!prefix_.has(folder)) throw;  // else an installer was quicker
  }
}

void Workspace::remove_if_empty(const std::string& folder) {
  const auto is_empty = [&] {
    return prefix_.lstat(folder).value.type == fs::FileType::folder && prefix_.names(folder).empty();
  };
  try {
    if (is_empty()) writer_.remove(prefix_.at(folder));
  } catch (const Error&) {
    if (is_empty()) throw;  // else an installer has just put something in it
  }
}

void Workspace::begin(const Record& record) {
  const SourcePtr json = memory_source(to_json(record));
  if (json->size() > limits::record_bytes) {
    fail(errc::limit, "the journal would be larger than the limit of {} bytes", limits::record_bytes);
  }
  const std::string draft = layout_.draft();
  remove_tree(draft);
  // The shelf is made now so that finishing needs no room.
  for (const std::string& folder : {layout_.root(), layout_.state_folder(Receipt::State::applied), draft,
                                    JournalLayout::unfinished_backups_in(draft)}) {
    ensure_folder(folder);
  }
  writer_.make_file(prefix_.at(JournalLayout::record_in(draft)), *json, 0644, "");
  if (record.mtime) writer_.set_mtime(prefix_.at(JournalLayout::record_in(draft)), *record.mtime);
  sync(JournalLayout::record_in(draft));
  sync(draft);
  rename(draft, layout_.pending());
  sync(layout_.root());
  sync(std::string(path::parent(layout_.root())));
}

void Workspace::reopen(RepairId id) {
  rename(layout_.folder(Receipt::State::applied, id), layout_.pending());
  sync(layout_.root());
  sync(layout_.state_folder(Receipt::State::applied));
}

void Workspace::finish(RepairId id, Receipt::State state) {
  ensure_folder(layout_.state_folder(state));
  rename(layout_.pending(), layout_.folder(state, id));
  // The environment is already synced. At worst a power cut makes the repair look interrupted.
  attempt([&] {
    sync(layout_.state_folder(state));
    sync(layout_.root());
  });
}

void Workspace::discard(const std::string& folder) {
  remove_tree(layout_.draft());
  rename(folder, layout_.draft());
  attempt([&] { sync(layout_.root()); });
}

void Workspace::tidy() {
  attempt([&] {
    remove_tree(layout_.draft());
    remove_if_empty(layout_.state_folder(Receipt::State::applied));
    remove_if_empty(layout_.state_folder(Receipt::State::undone));
    remove_if_empty(layout_.root());
  });
}

}  // namespace rpathfix::journal
