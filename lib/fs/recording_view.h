#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "fs/file_view.h"

namespace rpathfix::fs {

/// Another view, which notes each file that is opened and each link that is read, so that it can tell later whether
/// they are still the same. A new file is no change: folders such as HOME gain them all the time.
class RecordingView final : public FileView {
 public:
  explicit RecordingView(std::shared_ptr<const FileView> under);

  /// Those that have been written, replaced or removed since they were first read.
  std::vector<std::string> changed_paths() const;

  OrErrno<Stat> lstat(const std::string& path) const override;
  OrErrno<std::string> readlink(const std::string& path) const override;
  OrErrno<std::vector<Entry>> list(const std::string& folder) const override;
  OrErrno<SourcePtr> open(const std::string& path) const override;
  /// Not noted, or a log that grows inside an environment would count as a change.
  std::vector<OrErrno<std::string>> first_bytes(std::span<const std::string> paths) const override;
  std::string quarantine(const std::string& path) const override { return under_->quarantine(path); }

 private:
  template <typename Read>
  auto noted(const std::string& path, const Read& read) const;

  std::shared_ptr<const FileView> under_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Stat> as_first_read_;
};

}  // namespace rpathfix::fs
