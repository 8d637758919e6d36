#include "fs/tolerant_view.h"

#include <utility>

#include "base/memo.h"

namespace rpathfix::fs {
namespace {

class TolerantView final : public FileView {
 public:
  explicit TolerantView(std::shared_ptr<const FileView> under) : under_(std::move(under)) {}

  OrErrno<Stat> lstat(const std::string& path) const override {
    return stats_.get(path, [&] { return under_->lstat(path); });
  }
  OrErrno<std::string> readlink(const std::string& path) const override { return under_->readlink(path); }
  OrErrno<std::vector<Entry>> list(const std::string& folder) const override { return under_->list(folder); }
  OrErrno<SourcePtr> open(const std::string& path) const override {
    OrErrno<SourcePtr> file = under_->open(path);
    if (file || is_denial(file.error)) return file;
    return {memory_source("")};
  }
  std::vector<OrErrno<std::string>> first_bytes(std::span<const std::string> paths) const override {
    return under_->first_bytes(paths);
  }
  std::string quarantine(const std::string& path) const override { return under_->quarantine(path); }

 private:
  std::shared_ptr<const FileView> under_;
  Memo<std::string, OrErrno<Stat>> stats_;
};

}  // namespace

std::shared_ptr<const FileView> tolerant_view(std::shared_ptr<const FileView> under) {
  return std::make_shared<TolerantView>(std::move(under));
}

}  // namespace rpathfix::fs
