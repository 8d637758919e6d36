#pragma once

#include <string>
#include <vector>

#include "console.h"

namespace rpathfix::cli {

/// How one run of a client ended.
struct ClientResult {
  std::string failure;    ///< Such as "exited with status 1"; "" if it exited with 0.
  std::string output;     ///< Of ask(): what it printed on standard output.
  std::string complaint;  ///< Of ask(), after a failure: why, in its own words.
};

/// One command of a conda client or of pip, which may start with `env` and some variables. It is run with no shell and
/// no standard input, and is stopped when an Interruptible catches a signal.
class Client {
 public:
  /// Throws "not-found" if the command's program is not installed.
  Client(std::vector<std::string> command, const std::string& prefix);

  /// The program, as the command names it.
  const std::string& name() const { return name_; }

  /// Runs the command with these options added, and keeps what it prints. They must not let it change the environment.
  /// It inherits `lock`, unless that is -1. Throws "io" if it cannot be started.
  ClientResult ask(const std::vector<std::string>& options, int lock) const;

  /// Lets it change the environment. What it prints goes to standard error, without its secrets.
  ClientResult run(int lock, Console& console) const;

 private:
  std::vector<std::string> with(const std::vector<std::string>& options) const;

  std::vector<std::string> command_;
  std::string name_;
};

/// The word that names the program.
const std::string& program_in(const std::vector<std::string>& command);

}  // namespace rpathfix::cli
