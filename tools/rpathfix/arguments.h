#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rpathfix/edit.h"
#include "rpathfix/options.h"

namespace rpathfix::cli {

enum class Command : std::uint8_t {
  check,
  explain,
  preview,
  tree,
  why,
  show,
  fix,
  undo,
  edit,
  bundle,
  hook,
  envs,
  rules
};

/// What the user asked for.
struct Arguments {
  Command command = Command::check;
  bool command_named = false;
  std::vector<std::string> operands;
  /// The answer to --help or --version, which takes the place of the command.
  std::string reply;

  /// The options that were given, each followed by its values.
  std::vector<std::string> option_words;
  Options options;
  std::string format = "text";
  bool verbose = false;
  bool quiet = false;
  bool fail_on_warning = false;

  std::string dlopen;
  std::string into;
  bool symbols = false;
  bool dry_run = false;
  bool yes = false;
  bool unsafe = false;
  bool packages = false;
  std::optional<std::size_t> max_downloads;
  std::optional<std::size_t> max_megabytes;
  bool list = false;
  bool skip_changed = false;
  bool sign = false;
  bool fix = false;
  bool strict = false;
  std::vector<Edit> edits;

  bool json() const { return format == "json"; }
  /// The one operand, or "".
  std::string operand() const { return operands.empty() ? std::string() : operands.front(); }
};

/// Throws "bad-option". `command`, `strict` and `format` are set even then, since they decide how to complain.
void parse(const std::vector<std::string>& words, Arguments& arguments);

}  // namespace rpathfix::cli
