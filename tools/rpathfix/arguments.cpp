// Options may come before the command, and the command may be left out. So CLI11 reads the options of all commands at
// once, and the first other word tells the command. Each option that was given must then be one of that command's.

#include "arguments.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include "help.h"
#include "rpathfix/error.h"
#include "rpathfix/version.h"
#include "usage.h"

namespace rpathfix::cli {
namespace {

using Words = std::vector<std::string>;

[[noreturn]] void refuse(const std::string& reason) { throw Error("bad-option", reason); }

struct GivenOption {
  std::string_view name;
  Words values;
};

/// What CLI11 made of the words, up to any mistake.
struct CommandLine {
  std::vector<GivenOption> options;  ///< In order, which matters to edits.
  Words others;
  Words unknown_options;
  std::string mistake;

  bool has(std::string_view name) const { return std::ranges::count(options, name, &GivenOption::name) > 0; }
};

/// CLI11 takes "[a,b]" for a list and "[[aa]]" for an escape. A NUL, which no argument has, hides the last bracket.
std::string shielded(const std::string& word) { return word.ends_with(']') ? word + '\0' : word; }

Words unshielded(Words words) {
  for (std::string& word : words) std::erase(word, '\0');
  return words;
}

void declare(CLI::App& app, const Option& option, CommandLine& line) {
  const std::string names = fmt::to_string(fmt::join(option.spellings(), ","));
  const auto take = [&line, name = option.name](const Words& values) {
    line.options.push_back({name, unshielded(values)});
    return true;
  };
  CLI::Option* declared =
      option.values.empty()
          ? app.add_flag_callback(names, [take] { take({}); })
          : app.add_option(names, CLI::callback_t(take))->type_size(static_cast<int>(option.value_count()));
  declared->trigger_on_parse();
}

std::string lack_of_value(const Option& option) {
  return fmt::format("{} needs {}", option.spellings().front(), option.value_count() > 1 ? option.values : "a value");
}

CommandLine read_command_line(std::span<const std::string> words) {
  CommandLine line;
  CLI::App app;
  app.set_help_flag();
  app.allow_extras()->allow_non_standard_option_names();
  std::set<std::string_view> declared;
  for (const Option& option : all_options()) {
    if (declared.insert(option.name).second) declare(app, option, line);
  }
  // With nothing after the sign, CLI11 would take the next word for the value.
  const auto has_empty_value = [](const std::string& word) {
    return word.starts_with("--") && word.find('=') == word.size() - 1;
  };
  Words reversed;
  std::ranges::remove_copy_if(words.rbegin(), words.rend(), std::back_inserter(reversed), has_empty_value);
  std::ranges::transform(reversed, reversed.begin(), shielded);
  if (const auto empty = std::ranges::find_if(words, has_empty_value); empty != words.end())
    line.mistake = *empty + " needs a value";
  try {
    app.parse(reversed);
  } catch (const CLI::ParseError& error) {
    // Its words start with the name of the option.
    const std::string_view said = error.what();
    const Option* option = option_spelt(said.substr(0, said.find(':')));
    line.mistake = option != nullptr && error.get_name() == "ArgumentMismatch" ? lack_of_value(*option) : error.what();
  }
  for (std::string& word : unshielded(app.remaining()))
    (word.size() > 1 && word.front() == '-' ? line.unknown_options : line.others).push_back(std::move(word));
  return line;
}

/// Takes the command and its operands.
void read_operands(CommandLine& line, Arguments& arguments) {
  std::span<const std::string> words = line.others;
  if (!words.empty() && words.front() == "help") {
    line.options.push_back({"--help", {}});
    words = words.subspan(1);
  }
  if (const Synopsis* named = words.empty() ? nullptr : synopsis_named(words.front())) {
    arguments.command = named->command;
    arguments.command_named = true;
    words = words.subspan(1);
  }
  arguments.operands.assign(words.begin(), words.end());
}

/// These decide how a mistake in any other option is reported.
void note_how_to_complain(const CommandLine& line, Arguments& arguments) {
  arguments.strict = line.has("--strict");
  for (const GivenOption& given : line.options) {
    if (given.name == "--format") arguments.format = given.values.back();
  }
}

[[noreturn]] void refuse_as_unknown(std::string_view word, const std::vector<Option>& options, Command command) {
  Words names;
  for (const Option& option : options) names.emplace_back(option.name);
  const std::string nearest = word == "--json" ? "--format json" : nearest_of(names, std::string(word));
  refuse(fmt::format("{} has no option {}{}", synopsis_of(command).name, word,
                     nearest.empty() ? "" : fmt::format("; did you mean {}?", nearest)));
}

void store_options(const CommandLine& line, Arguments& arguments) {
  std::vector<Option> options = options_of(std::nullopt);
  std::ranges::copy(options_of(arguments.command), std::back_inserter(options));
  if (!line.unknown_options.empty()) refuse_as_unknown(line.unknown_options.front(), options, arguments.command);
  for (const GivenOption& given : line.options) {
    const auto option = std::ranges::find(options, given.name, &Option::name);
    if (option == options.end()) refuse_as_unknown(given.name, options, arguments.command);
    for (const Option& other : options) {
      if (option->excludes(other) && line.has(other.name))
        refuse(fmt::format("{} cannot be used with {}", given.name, other.name));
    }
    // So that `-p "$UNSET"` cannot come to mean the active environment.
    if (std::ranges::any_of(given.values, &std::string::empty))
      refuse(fmt::format("the value of {} is empty", given.name));
    if (option->store != nullptr) option->store(arguments, given.values);
    arguments.option_words.push_back(option->spellings().front());
    std::ranges::copy(given.values, std::back_inserter(arguments.option_words));
  }
  Options& chosen = arguments.options;
  if (chosen.prefixes.size() + chosen.names.size() != 1) return;
  (chosen.names.empty() ? chosen.prefix : chosen.name) = (chosen.names.empty() ? chosen.prefixes : chosen.names)[0];
  chosen.prefixes = chosen.names = {};
}

/// A flag of some install_name_tool that we lack, such as -prepend_rpath, would pass for -p and its value.
void check_edit_flags(std::span<const std::string> words, const CommandLine& line) {
  for (const GivenOption& given : line.options) {
    const char letter = option_spelt(given.name)->letter;
    if (given.values.empty() || (letter != 'p' && letter != 'n')) continue;
    const std::string joined = std::string{'-', letter} + given.values.front();
    if (std::ranges::count(words, joined) > 0) refuse("edit has no option " + joined);
  }
}

void check_operands(const Arguments& arguments) {
  const Synopsis& synopsis = synopsis_of(arguments.command);
  const std::vector<std::string>& operands = arguments.operands;
  if (operands.size() < synopsis.least_operands)
    refuse(fmt::format("{} needs a {}", synopsis.name, synopsis.operands.substr(0, synopsis.operands.find('.'))));
  if (operands.size() > synopsis.most_operands) {
    refuse(fmt::format("'{}' is one argument too many for {}", operands[synopsis.most_operands], synopsis.name));
  }
  if (std::ranges::any_of(operands, &std::string::empty)) refuse("an argument is empty");
  if (arguments.command == Command::tree && operands.empty() == arguments.dlopen.empty()) {
    refuse("tree needs either a FILE or --dlopen NAME");
  }
  if (arguments.command == Command::edit && arguments.edits.empty() && !arguments.sign) {
    refuse("edit needs a change to make, or --sign");
  }
  if (arguments.packages && !arguments.options.sysroot.empty()) {
    refuse("--packages cannot be used with --sysroot, since the client would change this machine");
  }
  if (arguments.list && !operands.empty()) refuse("undo takes either an ID or --list");
}

void check_format(const Arguments& arguments) {
  std::vector<std::string_view> formats = synopsis_of(arguments.command).formats();
  if (std::ranges::count(formats, arguments.format) > 0) return;
  const std::string_view last = formats.back();
  formats.pop_back();
  refuse(fmt::format("--format is {} or {}, not '{}'", fmt::join(formats, ", "), last, arguments.format));
}

}  // namespace

void parse(const std::vector<std::string>& words, Arguments& arguments) {
  const auto dashes = std::ranges::find(words, "--");
  CommandLine line = read_command_line({words.begin(), dashes});
  read_operands(line, arguments);
  if (dashes != words.end()) arguments.operands.insert(arguments.operands.end(), dashes + 1, words.end());
  note_how_to_complain(line, arguments);
  if (!line.mistake.empty()) refuse(line.mistake);
  if (arguments.command == Command::edit) check_edit_flags(words, line);
  store_options(line, arguments);

  if (line.has("--help")) {
    arguments.reply = arguments.command_named ? command_help(synopsis_of(arguments.command)) : general_help();
  } else if (line.has("--version")) {
    arguments.reply = fmt::format("rpathfix {}\n", version());
  } else {
    check_operands(arguments);
    check_format(arguments);
  }
}

}  // namespace rpathfix::cli
