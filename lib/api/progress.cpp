#include "api/progress.h"

#include <chrono>
#include <memory>
#include <utility>

#include "base/fail.h"
#include "base/parallel.h"

namespace rpathfix::api {

ProgressCallback::ProgressCallback(std::function<bool(const Progress&)> callback) : callback_(std::move(callback)) {}

void ProgressCallback::report(const Progress& progress) {
  if (is_worker_thread() || caller_ == std::this_thread::get_id()) return;
  // The callback may be waiting for this very work, which it handed to another thread. So the wait has an end.
  const std::unique_lock lock(mutex_, std::chrono::milliseconds(is_overdue_ ? 0 : 250));
  is_overdue_ = !lock.owns_lock();
  if (!lock.owns_lock()) return;
  caller_ = std::this_thread::get_id();
  const auto forget = [](std::atomic<std::thread::id>* caller) { *caller = std::thread::id(); };
  const std::unique_ptr<std::atomic<std::thread::id>, decltype(forget)> calling(&caller_, forget);
  if (!callback_(progress)) fail(errc::cancelled, "the work was cancelled");
}

}  // namespace rpathfix::api
