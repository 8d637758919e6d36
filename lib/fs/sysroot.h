#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace rpathfix::fs {

/// A path on this machine. Only a Sysroot makes one, so it cannot be mixed up with a Mac path.
class HostPath {
 public:
  const char* c_str() const { return path_.c_str(); }

 private:
  friend class Sysroot;
  explicit HostPath(std::string path) : path_(std::move(path)) {}
  std::string path_;
};

/// The folder on this machine that stands for the Mac's `/`.
class Sysroot {
 public:
  /// "" is this machine's own root. Throws `not-found` unless `folder` is a folder.
  explicit Sysroot(const std::string& folder = {});

  /// Its real path on this machine, or "" for this machine's own root.
  const std::string& folder() const { return folder_; }

  /// `real_path` must hold no link and no "..", or it could lead out of the sysroot.
  HostPath host_path(std::string_view real_path) const { return HostPath(std::string(folder_).append(real_path)); }

 private:
  std::string folder_;
};

}  // namespace rpathfix::fs
