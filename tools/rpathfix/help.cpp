#include "help.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace rpathfix::cli {
namespace {

struct Row {
  std::string term;
  std::string meaning;
};

std::string two_columns(std::span<const Row> rows) {
  std::size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.term.size());
  std::string text;
  for (const Row& row : rows) text += fmt::format("  {:{}}  {}\n", row.term, width, row.meaning);
  return text;
}

/// Levenshtein's distance.
std::size_t typing_distance(std::string_view typed, std::string_view meant) {
  std::vector<std::size_t> row(meant.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : typed) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == meant[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string option_lines(std::optional<Command> command) {
  std::vector<Row> rows;
  for (const Option& option : options_of(command)) {
    const char* margin = option.letter != 0 || option.is_edit_flag() ? "" : "    ";
    const bool says_repeatable = option.is_repeatable && !option.is_edit_flag();
    rows.push_back({fmt::format("{}{}{}{}", margin, fmt::join(option.spellings(), ", "),
                                option.values.empty() ? "" : " ", option.values),
                    fmt::format("{}{}", option.summary, says_repeatable ? " (repeatable)" : "")});
  }
  return two_columns(rows);
}

}  // namespace

std::string general_help() {
  std::vector<Row> commands;
  for (const Synopsis& synopsis : synopses()) {
    commands.push_back({fmt::format("{} {}", synopsis.name, synopsis.operands), std::string(synopsis.summary)});
  }
  std::vector<Row> statuses;
  for (const ExitStatus& status : exit_statuses())
    statuses.push_back({std::to_string(status.number), std::string(status.summary)});
  return fmt::format(
      "{}.\n\nUsage: rpathfix [COMMAND] [OPTIONS] [ARGUMENTS]\n\n"
      "Examples:\n{}\nCommands (the default is check):\n{}\nOptions of every command:\n{}\nExit status:\n{}\n"
      "More: rpathfix COMMAND --help, or man rpathfix\n",
      purpose, general_examples, two_columns(commands), option_lines(std::nullopt), two_columns(statuses));
}

std::string command_help(const Synopsis& synopsis) {
  std::string text =
      fmt::format("{}.\n{}\nUsage: rpathfix {} [OPTIONS]{}{}\n\nExamples:\n{}", synopsis.summary, synopsis.details,
                  synopsis.name, synopsis.operands.empty() ? "" : " ", synopsis.operands, synopsis.examples);
  if (const std::string own = option_lines(synopsis.command); !own.empty()) text += "\nOptions:\n" + own;
  return text + "\nOptions of every command:\n" + option_lines(std::nullopt);
}

std::string nearest_of(std::span<const std::string> names, std::string_view typed) {
  const auto distance = [typed](const std::string& name) { return typing_distance(typed, name); };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  return nearest != names.end() && distance(*nearest) <= (typed.size() > 4 ? 2U : 1U) ? *nearest : "";
}

std::string not_a_command(std::string_view word) {
  std::vector<std::string> names;
  for (const Synopsis& synopsis : synopses()) names.emplace_back(synopsis.name);
  const std::string nearest = nearest_of(names, word);
  if (!nearest.empty()) return fmt::format("'{}' is not a command. Did you mean '{}'?", word, nearest);
  return fmt::format("'{}' is not a command. `rpathfix --help` lists them.", word);
}

}  // namespace rpathfix::cli
