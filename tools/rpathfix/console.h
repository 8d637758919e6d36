#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "rpathfix/options.h"

namespace rpathfix::cli {

/// The three standard streams. Text is sent as it is given, so pass any path through printable() first.
class Console {
 public:
  Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  bool color() const { return color_; }
  /// Whether standard input is a terminal, so that someone can answer.
  bool interactive() const { return interactive_; }
  bool prints_to_terminal() const { return prints_to_terminal_; }
  bool has_printed() const { return has_printed_; }

  /// Writes to standard output. Throws "io", unless the reader has merely had enough, as `head` does.
  void print(std::string_view text);
  /// Writes to standard error.
  void tell(std::string_view text);
  /// Asks on standard error. Anything but yes is no.
  bool confirm(std::string_view question);

  /// Keeps one line up to date on standard error, if that is a terminal and the work is long.
  void show(const Progress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  void erase_progress();

  bool color_;
  bool interactive_;
  bool prints_to_terminal_;
  bool may_show_progress_;
  bool has_printed_ = false;
  bool progress_shown_ = false;
  Clock::time_point next_progress_;
};

/// One of this process's, or "".
std::string_view variable(const char* name);

/// The text of a file on this machine, or of standard input for "-". Throws "not-found", "io" or "limit".
std::string read_paste(const std::string& file);

}  // namespace rpathfix::cli
