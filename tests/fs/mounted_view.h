#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/path.h"
#include "fs/file_view.h"

namespace rpathfix::test {

/// Shows one folder in place of another, as a firmlink or a second mount does. Neither looks like a link.
class MountedView final : public fs::FileView {
 public:
  MountedView(std::shared_ptr<const fs::FileView> view, std::string folder, std::string also_at)
      : view_(std::move(view)), folder_(std::move(folder)), also_at_(std::move(also_at)) {}

  fs::OrErrno<fs::Stat> lstat(const std::string& path) const override { return view_->lstat(source(path)); }
  fs::OrErrno<std::string> readlink(const std::string& path) const override { return view_->readlink(source(path)); }
  fs::OrErrno<std::vector<fs::Entry>> list(const std::string& path) const override { return view_->list(source(path)); }
  fs::OrErrno<SourcePtr> open(const std::string& path) const override { return view_->open(source(path)); }

 private:
  std::string source(const std::string& path) const {
    return path::is_within(path, also_at_) ? folder_ + path.substr(also_at_.size()) : path;
  }

  std::shared_ptr<const fs::FileView> view_;
  std::string folder_;
  std::string also_at_;
};

}  // namespace rpathfix::test
