#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace rpathfix::cli {

/// A nameless file that takes what a process prints. A pipe would kill that process in mid-write if we were killed.
class Capture {
 public:
  /// Throws "io".
  Capture();

  int descriptor() const;
  /// What has been written since the last call.
  std::string take();

 private:
  std::unique_ptr<std::FILE, void (*)(std::FILE*)> file_;
  off_t taken_ = 0;
};

struct Launch {
  std::vector<std::string> words;  ///< The first is the program's path.
  int output = -1;
  int errors = -1;
  int lock = -1;                         ///< It inherits this, unless it is -1.
  std::chrono::seconds patience = {};    ///< How long it may take to stop.
  std::function<void()> meanwhile = {};  ///< Called often while it runs.
};

/// Runs a program to its end. Returns how it failed, such as "exited with status 1", or "". When an Interruptible
/// catches a signal, the program and its children are stopped. Throws "io" if it cannot be started.
std::string run_to_end(Launch launch);

}  // namespace rpathfix::cli
