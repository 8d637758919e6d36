#include "fs/recording_view.h"

#include <utility>

namespace rpathfix::fs {

RecordingView::RecordingView(std::shared_ptr<const FileView> under) : under_(std::move(under)) {}

template <typename Read>
auto RecordingView::noted(const std::string& path, const Read& read) const {
  std::unique_lock lock(mutex_);
  const bool is_known = as_first_read_.contains(path);
  lock.unlock();
  if (is_known) return read();
  // Before the read, so that a change between the two shows later.
  const Stat stat = under_->lstat(path).value;
  auto result = read();
  lock.lock();
  // Nothing was learnt from a file that may not be read, and it may be another user's growing log.
  if (!is_denial(result.error)) as_first_read_.emplace(path, stat);
  return result;
}

std::vector<std::string> RecordingView::changed_paths() const {
  std::vector<std::string> changed;
  const std::scoped_lock lock(mutex_);
  for (const auto& [path, stat] : as_first_read_) {
    if (under_->lstat(path).value != stat) changed.push_back(path);
  }
  return changed;
}

OrErrno<Stat> RecordingView::lstat(const std::string& path) const { return under_->lstat(path); }

OrErrno<std::string> RecordingView::readlink(const std::string& path) const {
  return noted(path, [&] { return under_->readlink(path); });
}

OrErrno<std::vector<Entry>> RecordingView::list(const std::string& folder) const { return under_->list(folder); }

OrErrno<SourcePtr> RecordingView::open(const std::string& path) const {
  return noted(path, [&] { return under_->open(path); });
}

std::vector<OrErrno<std::string>> RecordingView::first_bytes(std::span<const std::string> paths) const {
  return under_->first_bytes(paths);
}

}  // namespace rpathfix::fs
