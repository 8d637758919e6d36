#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>

#include "rpathfix/options.h"

namespace rpathfix::api {

/// Options::progress, with what is promised of it.
class ProgressCallback {
 public:
  explicit ProgressCallback(std::function<bool(const Progress&)> callback);

  /// Throws `cancelled` if the callback says so.
  void report(const Progress& progress);

 private:
  std::function<bool(const Progress&)> callback_;
  std::timed_mutex mutex_;
  std::atomic<std::thread::id> caller_;
  std::atomic<bool> is_overdue_ = false;
};

}  // namespace rpathfix::api
