#pragma once

#include <map>
#include <memory>
#include <string>

#include "fs/file_view.h"

namespace rpathfix::fs {

/// Another view with some files replaced or added, in memory: the disk as it would be after a repair. Fill it
/// before it is shared. Folders above a new file come into being with it.
class OverlayView final : public FileView {
 public:
  explicit OverlayView(std::shared_ptr<const FileView> under);

  void put_file(const std::string& path, SourcePtr content, std::uint32_t mode);
  void put_link(const std::string& path, std::string target);

  OrErrno<Stat> lstat(const std::string& path) const override;
  OrErrno<std::string> readlink(const std::string& path) const override;
  OrErrno<std::vector<Entry>> list(const std::string& folder) const override;
  OrErrno<SourcePtr> open(const std::string& path) const override;
  std::vector<OrErrno<std::string>> first_bytes(std::span<const std::string> paths) const override;

 private:
  struct Node {
    Stat stat;
    SourcePtr content;
    std::string target;
  };

  void put(const std::string& path, Node node);

  std::shared_ptr<const FileView> under_;
  std::map<std::string, Node> nodes_;
  std::map<std::string, std::map<std::string, FileType>> children_;
};

}  // namespace rpathfix::fs
