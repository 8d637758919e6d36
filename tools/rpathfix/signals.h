#pragma once

#include <csignal>
#include <vector>

namespace rpathfix::cli {

/// Makes a closed pipe and a file-size limit into failed writes, which can be reported and rolled back.
void ignore_write_signals();

/// Holds back Ctrl-C, SIGTERM and SIGHUP while files are being changed; they take effect when this ends. While the
/// command only reads, it may die at once.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();

 private:
  sigset_t before_{};
};

/// Catches the same signals and SIGQUIT, for work that may be broken off but must first be put in order. When this
/// ends, the command dies of the signal that was caught. There is one at a time.
class Interruptible {
 public:
  Interruptible();
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();

  static bool is_interrupted();
  /// Ctrl-C has been pressed again.
  static bool is_insisted_on();

 private:
  std::vector<int> caught_;
};

/// Throws "cancelled" if an Interruptible has caught a signal.
void stop_if_interrupted();

}  // namespace rpathfix::cli
