// A client must not find a damaged package in its cache, and micromamba needs a bin/python that starts. Neither is
// deleted for that. Each is renamed to a place that the entry names beforehand:
//
//     CACHE/PACKAGE   ->  CACHE/.rpathfix-aside.MARK/PACKAGE
//     bin/python      ->  conda-meta/rpathfix/client/python, and a link takes its place
//
// Ending the entry goes by what is on the disk, and not by how far the work got or by what the client said. So it is
// the same after a success, a failure and a kill, and it can be begun again at any step.
#include "journal/client_entry.h"

#include <algorithm>
#include <cerrno>
#include <random>
#include <utility>

#include "base/fail.h"
#include "base/path.h"
#include "env/places/set_aside.h"
#include "fs/disk_view.h"
#include "fs/file_lock.h"
#include "journal/env_lock.h"
#include "journal/reversal.h"

namespace rpathfix::journal {
namespace {

constexpr const char* python_path = "bin/python";

/// One extracted package and its place aside, by paths that are relative to the folder that holds both.
class SetAside {
 public:
  SetAside(Workspace& workspace, const std::string& folder, const std::string& mark)
      : writer_(workspace.writer()),
        cache_(workspace.disk(), std::string(path::parent(folder))),
        name_(path::leaf(folder)),
        aside_(path::leaf(env::aside_folder(folder, mark))) {}

  void move() {
    if (!cache_.has(name_)) return;
    if (!cache_.has(aside_)) writer_.make_folder(cache_.at(aside_));
    rename(name_, kept());
  }

  /// False if there was nothing to put back, or the client's new copy is in use.
  bool end(bool is_relinked) {
    const bool has_new_copy = cache_.has(name_);
    const bool puts_back = cache_.has(kept()) && !(has_new_copy && is_relinked);
    // Renamed before it is deleted, so that half a package is never taken for the whole.
    const std::string waste = kept() + ".waste";
    if (cache_.has(kept()) && has_new_copy) {
      remove_tree(writer_, cache_, waste);
      rename(puts_back ? name_ : kept(), waste);
    }
    if (puts_back) rename(kept(), name_);
    attempt([&] {
      remove_tree(writer_, cache_, waste);
      if (cache_.has(aside_) && cache_.names(aside_).empty()) writer_.remove(cache_.at(aside_));
    });
    return puts_back;
  }

 private:
  std::string kept() const { return path::join(aside_, name_); }

  void rename(const std::string& from, const std::string& to) {
    writer_.rename(cache_.at(from), cache_.at(to));
    writer_.sync(cache_.at(aside_));
    writer_.sync(cache_.path());
  }

  fs::Writer& writer_;
  Prefix cache_;
  std::string name_;
  std::string aside_;
};

std::string kept_python(const Workspace& workspace) { return workspace.layout().client() + "/python"; }

/// False if the client has linked a python of its own.
bool put_python_back(Workspace& workspace) {
  const Prefix& prefix = workspace.prefix();
  const bool is_stand_in = prefix.lstat(python_path).value.type == fs::FileType::link &&
                           prefix.state(python_path).target == env::python_stand_in;
  const bool is_kept = prefix.has(kept_python(workspace));
  if (is_kept && (is_stand_in || !prefix.has(python_path))) {
    workspace.ensure_folder("bin");
    workspace.writer().rename(prefix.at(kept_python(workspace)), prefix.at(python_path));
  } else if (is_stand_in) {
    workspace.writer().remove(prefix.at(python_path));
  } else {
    return false;
  }
  workspace.writer().sync(prefix.at("bin"));
  return true;
}

}  // namespace

Receipt end_client_entry(Workspace& workspace, const ClientRecord& record) try {
  const Prefix& prefix = workspace.prefix();
  const fs::Disk now(fs::disk_view(workspace.sysroot()));
  Receipt receipt = receipt_for(prefix, record, Receipt::State::undone);
  receipt.package_changes =
      env::changes_between(record.packages, env::installed_builds(env::Environment(now, prefix.path())));

  std::vector<std::string> put_back;
  if (record.stands_in_for_python && put_python_back(workspace)) put_back.push_back(prefix.at(python_path));
  for (const std::string& folder : record.folders) {
    if (!now.resolve(std::string(path::parent(folder))).is_folder()) continue;
    const bool is_relinked = std::ranges::any_of(receipt.package_changes, [&](const env::BuildChange& change) {
      return change.after && path::leaf(folder).starts_with(change.after->dist());
    });
    if (SetAside(workspace, folder, record.mark).end(is_relinked)) put_back.push_back(folder);
  }
  std::erase_if(receipt.changes,
                [&](const Receipt::Item& item) { return std::ranges::count(put_back, item.path) == 0; });
  for (const env::BuildChange& change : receipt.package_changes) {
    receipt.changes.push_back({prefix.at("conda-meta"), "the client " + env::in_words(change),
                               Receipt::Item::Kind::package, true, "only the client can take that back"});
  }
  workspace.discard(workspace.layout().client());
  workspace.tidy();
  return receipt;
} catch (const Error& error) {
  fail(errc::half_applied, "what was moved out of the client's way is not all back: {}. Put that right and run {}",
       error.what(), undo_command(workspace));
}

ClientEntry::ClientEntry(Site site, ClientRecord record)
    : site_(std::move(site)), workspace_(site_), record_(std::move(record)) {
  // The client needs these locks itself, so they are held only until the entry's own has been taken.
  const EnvLock env_lock(site_, workspace_);
  refuse_if_interrupted(workspace_);
  const JournalLayout& layout = workspace_.layout();
  const Prefix& prefix = workspace_.prefix();
  record_.id = layout.next_id();
  record_.time = in_iso_8601(std::time(nullptr));
  record_.mark = fmt::format("{:08x}", std::random_device()());

  const std::string file = JournalLayout::client_record_in(layout.draft());
  workspace_.remove_tree(layout.draft());
  for (const std::string& folder : {layout.root(), layout.draft()}) workspace_.ensure_folder(folder);
  workspace_.writer().make_file(prefix.at(file), *memory_source(to_json(record_)), 0644, "");
  for (const std::string& path : {file, layout.draft(), std::string(path::parent(layout.root()))})
    workspace_.writer().sync(prefix.at(path));
  fs::OrErrno<fs::Descriptor> lock = fs::lock_whole(site_.sysroot, prefix.at(layout.draft()), fs::Sharing::exclusive);
  if (!lock) fail(errc::io, "cannot lock {}", prefix.at(layout.draft()));
  lock_ = std::move(lock.value);
  workspace_.writer().rename(prefix.at(layout.draft()), prefix.at(layout.client()));
}

void ClientEntry::prepare() {
  const Prefix& prefix = workspace_.prefix();
  fs::Writer& writer = workspace_.writer();
  writer.sync(prefix.at(workspace_.layout().root()));
  for (const std::string& folder : record_.folders) SetAside(workspace_, folder, record_.mark).move();
  if (!record_.stands_in_for_python) return;
  if (prefix.has(python_path)) writer.rename(prefix.at(python_path), prefix.at(kept_python(workspace_)));
  workspace_.ensure_folder("bin");
  writer.make_link(prefix.at(python_path), std::string(env::python_stand_in), "");
}

void ClientEntry::end() {
  // Whatever comes of it, this process is no longer at work.
  const fs::Descriptor lock = std::move(lock_);
  end_client_entry(workspace_, record_);
}

bool has_running_entry(const fs::Sysroot& sysroot, const Prefix& prefix) {
  return fs::lock_whole(sysroot, prefix.at(JournalLayout(prefix).client()), fs::Sharing::shared).error == EWOULDBLOCK;
}

}  // namespace rpathfix::journal
