#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "fs/file_view.h"

namespace rpathfix::fs {

/// Another view with some files replaced, added or removed, in memory: the disk as it would be after a repair or a
/// change of packages. Fill it before it is shared. Folders above a new file come into being with it.
class OverlayView final : public FileView {
 public:
  explicit OverlayView(std::shared_ptr<const FileView> under);

  void put_file(const std::string& path, SourcePtr content, std::uint32_t mode);
  /// `original` is the real path of a regular file in the view below. It is not touched until the copy is.
  void put_copy(const std::string& path, std::string original);
  void put_link(const std::string& path, std::string target);
  void put_folder(const std::string& path);
  /// Takes away a file, a link or an empty folder.
  void remove(const std::string& path);

  OrErrno<Stat> lstat(const std::string& path) const override;
  OrErrno<std::string> readlink(const std::string& path) const override;
  OrErrno<std::vector<Entry>> list(const std::string& folder) const override;
  OrErrno<SourcePtr> open(const std::string& path) const override;
  std::vector<OrErrno<std::string>> first_bytes(std::span<const std::string> paths) const override;
  /// A repaired file keeps its attributes.
  std::string quarantine(const std::string& path) const override { return under_->quarantine(path); }

 private:
  struct Node {
    OrErrno<Stat> stat;  ///< ENOENT for what was removed.
    SourcePtr content;
    std::string target;
    std::string original;  ///< Of a copy, whose `stat` has only its type and id.
  };

  void put(const std::string& path, Node node);

  std::shared_ptr<const FileView> under_;
  std::unordered_map<std::string, Node> nodes_;
  /// By folder and name; empty for what was removed.
  std::unordered_map<std::string, std::map<std::string, std::optional<FileType>>> children_;
};

}  // namespace rpathfix::fs
