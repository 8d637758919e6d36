#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "base/memo.h"
#include "fs/file_view.h"

namespace rpathfix::fs {

/// Where a path leads.
struct Resolved {
  /// The real path. After an error it is as far as resolution got, followed by the names that were left.
  std::string path;
  FileType type = FileType::other;
  /// This machine's ENOENT, ENOTDIR, ELOOP, EACCES or the like; zero when the path exists.
  int error = 0;
  /// The real paths of the links that were followed in place of the last name, in order.
  std::vector<std::string> links;

  explicit operator bool() const { return error == 0; }
  bool is_file() const { return error == 0 && type == FileType::regular; }
  bool is_folder() const { return error == 0 && type == FileType::folder; }
};

/// A Mac's disk as its kernel sees it: links and firmlinks are followed without leaving the view, ".." is taken after
/// them, and names match as text::folded() has it. Listings and lookups are remembered, so this is a snapshot: make a
/// new one to see changes. Threads may share it.
class Disk {
 public:
  explicit Disk(std::shared_ptr<const FileView> view);

  const std::shared_ptr<const FileView>& view() const { return view_; }

  /// Follows every link in an absolute path. A relative path does not exist.
  const Resolved& resolve(const std::string& path) const;
  /// The same, but a link in the last name is the result.
  Resolved resolve_parent(const std::string& path) const;

  /// Whether two paths lead to one folder. It may have two real paths, as when it is mounted twice.
  bool same_folder(const std::string& a, const std::string& b) const;

  /// The entries of a real folder, sorted by folded name.
  const OrErrno<std::vector<Entry>>& entries(const std::string& real_folder) const;
  /// The entries of any folder; none if it cannot be listed.
  const std::vector<Entry>& list(const std::string& folder) const;

  /// lstat of a real path.
  const OrErrno<Stat>& stat(const std::string& real_path) const;
  /// FileView::quarantine() of a real path.
  const std::string& quarantine(const std::string& real_path) const;
  /// The text of the link that `path` names, or "" if it names none.
  std::string link_target(const std::string& path) const;

  /// Opens the regular file that `path` leads to. The source holds a file descriptor, so drop it soon.
  OrErrno<SourcePtr> open(const std::string& path) const;
  /// The same, but the source opens the file anew for each read, so thousands may be kept. Throws `io` if it
  /// cannot be opened, and `changed` if it has gone or changes size.
  SourcePtr content(const std::string& path) const;
  /// A whole file, or nothing if it cannot be opened. Throws `limit` if it is larger than `most` bytes.
  std::optional<std::string> read(const std::string& path, std::size_t most = limits::record_bytes) const;

 private:
  std::string_view real_folder_in(std::string_view path) const;
  Resolved walk(std::string_view path, bool follow_last) const;
  std::string through_firmlink(std::string real_folder) const;
  OrErrno<Entry> find(const std::string& real_folder, std::string_view name) const;

  std::shared_ptr<const FileView> view_;
  Memo<std::string, Resolved> resolved_;
  Memo<std::string, OrErrno<std::vector<Entry>>> listings_;
  Memo<std::string, OrErrno<Stat>> stats_;
  Memo<std::string, std::string> quarantines_;
};

}  // namespace rpathfix::fs
