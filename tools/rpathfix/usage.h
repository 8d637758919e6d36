#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "arguments.h"

/// The one table of commands and options. The parser and --help read it. The manual page, the completions and the
/// tables of docs/command.md are made from it; docs/development.md tells how.
namespace rpathfix::cli {

/// What a shell offers for a value or an operand.
enum class Completion : std::uint8_t { nothing, file, folder, environment, rule, architecture, format };

/// How one command is spelt and described.
struct Synopsis {
  Command command;
  std::string_view name;
  std::string_view operands;
  std::size_t least_operands = 0;
  std::size_t most_operands = 0;
  Completion completion = Completion::file;
  std::string_view summary;
  std::string_view details;  ///< Wrapped for a terminal.
  std::string_view examples;
  std::array<std::string_view, 2> own_formats = {};  ///< Those that it prints besides text and JSON.

  std::vector<std::string_view> formats() const;
};

struct Option {
  using Values = std::span<const std::string>;

  std::optional<Command> command = {};  ///< The one that takes it. Empty if all do.
  std::string_view name;                ///< With its dashes.
  char letter = 0;
  std::string_view values = {};  ///< A word for each, such as "OLD NEW".
  Completion completion = Completion::nothing;
  std::string_view summary;
  std::string_view details = {};  ///< Sentences that the manual and the docs add.
  bool is_repeatable = false;
  std::string_view not_with = {};  ///< The name of an option that cannot be given beside it.
  /// Throws "bad-option". Null for those that the parser answers itself.
  void (*store)(Arguments&, Values) = nullptr;

  std::size_t value_count() const;
  bool excludes(const Option& other) const { return not_with == other.name || other.not_with == name; }
  /// install_name_tool's flags have one dash and a long name, and their order matters.
  bool is_edit_flag() const { return !name.starts_with("--"); }
  /// The letter's spelling, if it has one, and then the name.
  std::vector<std::string> spellings() const;
};

struct ExitStatus {
  int number;
  std::string_view summary;
  std::string_view details = {};
};

std::span<const Synopsis> synopses();
const Synopsis& synopsis_of(Command command);
/// Null if there is no such command.
const Synopsis* synopsis_named(std::string_view name);

std::span<const Option> all_options();
/// The options of that command alone, or with none, those of every command.
std::vector<Option> options_of(std::optional<Command> command);
/// By name or letter, of any command. Null if there is none.
const Option* option_spelt(std::string_view word);

std::span<const ExitStatus> exit_statuses();

/// What the command does, and a few ways to call it.
extern const std::string_view purpose;
extern const std::string_view general_examples;

}  // namespace rpathfix::cli
