#include "help.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>

#include <fmt/format.h>

namespace rpathfix::cli {
namespace {

constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

constexpr std::array<Synopsis, 9> synopses = {{
    {Command::check, "check", "[PATH...]", 0, any_number, "Say what will not load, and why",
     "Without a PATH it checks the whole environment, by default the active one.\n",
     "  rpathfix check -n tensorflow\n"
     "  rpathfix check --all-envs --quick\n"
     "  rpathfix check --macos 26.0    # will it survive the upgrade?\n"},
    {Command::explain, "explain", "[FILE]", 0, 1, "Diagnose an error that you paste",
     "It reads FILE or standard input, and takes the environment from the error's\n"
     "paths. FILE is on this machine, also with --sysroot.\n",
     "  pbpaste | rpathfix explain\n"
     "  python -c 'import sklearn' 2>&1 | rpathfix explain\n"},
    {Command::tree, "tree", "FILE", 0, 1, "Show each library that a file loads, and how it is found",
     "A program is launched; any other file is opened by the host. Nothing really runs.\n",
     "  rpathfix tree \"$CONDA_PREFIX/bin/curl\"\n"
     "  rpathfix tree --dlopen libcairo.2.dylib\n"
     "  rpathfix tree --format dot module.so | dot -Tsvg >module.svg\n"},
    {Command::fix, "fix", "[PATH...]", 0, any_number, "Show a verified repair, ask, and apply it",
     "Every change is made or none is, and `rpathfix undo` reverses them.\n",
     "  rpathfix fix --dry-run\n"
     "  rpathfix fix -n tensorflow --yes\n"},
    {Command::undo, "undo", "[ID]", 0, 1, "Reverse a repair, finished or interrupted",
     "Without an ID it reverses the last one that stands. A file that has since been\n"
     "removed or installed again is left as it is.\n",
     "  rpathfix undo -n tensorflow\n"
     "  rpathfix undo --list\n"},
    {Command::edit, "edit", "FILE", 1, 1, "Change a file's load commands, with install_name_tool's flags",
     "The edits are made in every slice, and the file is signed again.\n"
     "No journal is kept, so `rpathfix undo` does not reverse them.\n",
     "  rpathfix edit -add_rpath @loader_path/../lib bin/tool\n"
     "  rpathfix edit -change /opt/lib/libz.1.dylib @rpath/libz.1.dylib module.so\n"
     "  rpathfix edit --sign libfoo.dylib\n"},
    {Command::hook, "hook", "FILE...", 1, any_number, "Check files from a package's post-link script",
     "Each FILE is relative to $PREFIX, and problems go to $PREFIX/.messages.txt.\n"
     "Without --strict it prints nothing and exits 0, whatever happens.\n",
     "  rpathfix hook --fix bin/tool lib/libtool.dylib\n"
     "  rpathfix hook --strict bin/tool    # in a recipe's tests\n"},
    {Command::envs, "envs", "", 0, 0, "List the conda, mamba and pixi environments",
     "These are the ones that -n and --all-envs choose from.\n", "  rpathfix envs --format json\n"},
    {Command::rules, "rules", "[NAME]", 0, 1, "List the causes that it knows, or explain one",
     "Each finding names its rule, as in error[dangling-link].\n", "  rpathfix rules dangling-link\n"},
}};

constexpr std::string_view general_examples =
    "  pbpaste | rpathfix explain     # diagnose the error that you just copied\n"
    "  rpathfix                       # check the active environment\n"
    "  rpathfix fix -n tensorflow     # repair another one\n"
    "  rpathfix undo -n tensorflow    # and take the repair back\n";

constexpr std::string_view exit_statuses =
    "  0  Nothing is broken, or all was repaired\n"
    "  1  Errors remain\n"
    "  2  The job could not be done, and nothing was changed\n"
    "  3  A repair is half applied: run `rpathfix undo`\n";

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

}  // namespace

const Synopsis& synopsis_of(Command command) { return *std::ranges::find(synopses, command, &Synopsis::command); }

const Synopsis* synopsis_named(std::string_view name) {
  for (const Synopsis& synopsis : synopses) {
    if (synopsis.name == name) return &synopsis;
  }
  return nullptr;
}

std::string two_columns(std::span<const Row> rows) {
  std::size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.term.size());
  std::string text;
  for (const Row& row : rows) text += fmt::format("  {:{}}  {}\n", row.term, width, row.meaning);
  return text;
}

std::string general_help(std::span<const Row> common_options) {
  std::vector<Row> commands;
  commands.reserve(synopses.size());
  for (const Synopsis& synopsis : synopses) {
    commands.push_back({fmt::format("{} {}", synopsis.name, synopsis.operands), std::string(synopsis.summary)});
  }
  return fmt::format(
      "Explains and repairs \"Library not loaded\" in conda environments on macOS.\n\n"
      "Usage: rpathfix [COMMAND] [OPTIONS] [ARGUMENTS]\n\n"
      "Examples:\n{}\nCommands (the default is check):\n{}\nOptions of every command:\n{}\nExit status:\n{}\n"
      "More: rpathfix COMMAND --help, or man rpathfix\n",
      general_examples, two_columns(commands), two_columns(common_options), exit_statuses);
}

std::string command_help(const Synopsis& synopsis, std::span<const Row> options, std::span<const Row> common_options) {
  std::string text =
      fmt::format("{}.\n{}\nUsage: rpathfix {} [OPTIONS]{}{}\n\nExamples:\n{}", synopsis.summary, synopsis.details,
                  synopsis.name, synopsis.operands.empty() ? "" : " ", synopsis.operands, synopsis.examples);
  if (!options.empty()) text += "\nOptions:\n" + two_columns(options);
  return text + "\nOptions of every command:\n" + two_columns(common_options);
}

std::string nearest_of(std::span<const std::string> names, std::string_view typed) {
  const auto distance = [typed](const std::string& name) { return typing_distance(typed, name); };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  return nearest != names.end() && distance(*nearest) <= (typed.size() > 4 ? 2U : 1U) ? *nearest : "";
}

std::string not_a_command(std::string_view word) {
  std::vector<std::string> names;
  names.reserve(synopses.size());
  for (const Synopsis& synopsis : synopses) names.emplace_back(synopsis.name);
  const std::string nearest = nearest_of(names, word);
  if (!nearest.empty()) return fmt::format("'{}' is not a command. Did you mean '{}'?", word, nearest);
  return fmt::format("'{}' is not a command. `rpathfix --help` lists them.", word);
}

}  // namespace rpathfix::cli
