#include "journal/swap.h"

#include <set>

#include "base/fail.h"
#include "base/path.h"
#include "journal/replace.h"

namespace rpathfix::journal {

std::string staged_path(const Record& record, std::size_t index) {
  return path::join(path::parent(record.changes[index].path), fmt::format(".rpathfix-{}-{}.tmp", record.id, index));
}

void stage(Workspace& workspace, const std::vector<Swap>& swaps) {
  const Prefix& prefix = workspace.prefix();
  for (const Swap& swap : swaps) {
    if (swap.to.kind == FileState::Kind::link) {
      workspace.writer().make_link(prefix.at(swap.staged), swap.to.target, prefix.at(swap.model));
    } else if (swap.to.kind == FileState::Kind::file) {
      const SourcePtr content = swap.content ? swap.content : prefix.open(swap.model);
      workspace.writer().make_file(prefix.at(swap.staged), *content, swap.to.mode, prefix.at(swap.model));
    }
    if (swap.to.mtime) workspace.writer().set_mtime(prefix.at(swap.staged), *swap.to.mtime);
  }
  // A pass of its own, so that the disk can write many files at once.
  for (const Swap& swap : swaps) {
    if (swap.to.kind == FileState::Kind::file) workspace.writer().sync(prefix.at(swap.staged));
    if (prefix.state(swap.staged) != swap.to) {
      fail(errc::changed, "what was written for {} is not what was planned; a file that it comes from may have changed",
           prefix.at(swap.path));
    }
  }
}

bool swap_in(Workspace& workspace, const Swap& swap) {
  const Prefix& prefix = workspace.prefix();
  return !prefix.is_behind_link_or_file(swap.path) &&
         replace_if_unchanged(workspace.writer(), workspace.disk(), prefix.at(swap.staged), prefix.at(swap.path),
                              swap.from, swap.to);
}

void sync_folders(Workspace& workspace, const Record& record) {
  std::set<std::string_view> folders;
  for (const Record::Entry& change : record.changes) folders.insert(path::parent(change.path));
  for (const std::string& made : record.folders) folders.insert(path::parent(made));
  const Prefix& prefix = workspace.prefix();
  for (const std::string_view folder : folders) {
    if (prefix.lstat(folder).value.type == fs::FileType::folder) workspace.writer().sync(prefix.at(folder));
  }
}

void remove_staged(Workspace& workspace, const Record& record) {
  for (std::size_t i = 0; i < record.changes.size(); ++i) {
    const std::string staged = staged_path(record, i);
    if (workspace.prefix().has(staged)) workspace.writer().remove(workspace.prefix().at(staged));
  }
}

}  // namespace rpathfix::journal
