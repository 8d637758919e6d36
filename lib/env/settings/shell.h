#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/variables.h"

/// Just enough of the POSIX shell's grammar to see what a script sets, without running it.
namespace rpathfix::env::shell {

/// A simple command.
struct Command {
  std::vector<std::string_view> words;  ///< As written, with their quotes; never empty. They point into the script.
  std::size_t line = 0;                 ///< From 1.
  /// It is under an `if`, a `case` or a loop, in a subshell or a function, after && or ||, or after a `return`.
  bool conditional = false;
};

std::vector<Command> commands(std::string_view script);

/// A word without its quotes, and with $NAME, ${NAME}, ${NAME:-word} and ${NAME:+word} expanded. It is nothing if that
/// needs a command to be run, another form, or a variable that is not set and has no such default.
std::optional<std::string> expand(std::string_view word, const Variables& variables);

/// The variable's name that `text` starts with, or "".
std::string_view leading_name(std::string_view text);

}  // namespace rpathfix::env::shell
