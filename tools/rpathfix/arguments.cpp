// Options may come before the command, and the command may be left out. So the words are first grouped, each option
// with its values, to find the command and its operands. CLI11 then reads the options of that one command.

#include "arguments.h"

#include <algorithm>
#include <span>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "edit_flags.h"
#include "help.h"
#include "rpathfix/error.h"
#include "rpathfix/version.h"

namespace rpathfix::cli {
namespace {

using Words = std::span<const std::string>;

const char* const common_group = "common";
const char* const own_group = "own";

[[noreturn]] void refuse(const std::string& reason) { throw Error("bad-option", reason); }

/// An empty value is refused, so that `-p "$UNSET"` cannot come to mean the active environment.
template <typename Target>
CLI::Option* add_value(CLI::App& app, const char* names, const char* value, Target& target, const char* meaning) {
  return app.add_option(names, target, meaning)->option_text(value)->check([](const std::string& text) {
    return std::string(text.empty() ? "the value is empty" : "");
  });
}

template <typename Take>
void add_repeatable(CLI::App& app, const char* name, const char* value, const char* meaning, const Take& take) {
  app.add_option(name)->description(meaning)->option_text(value)->take_all()->each(take);
}

void set_variable(Options& options, const std::string& setting) {
  const std::size_t equals = setting.find('=');
  if (equals == 0 || equals == std::string::npos) refuse(fmt::format("--env needs NAME=VALUE, not '{}'", setting));
  options.variables[setting.substr(0, equals)] = setting.substr(equals + 1);
}

void add_common_options(CLI::App& app, Arguments& arguments) {
  Options& options = arguments.options;
  app.set_help_flag();
  app.option_defaults()->take_last()->group(common_group);
  auto* prefix = add_value(app, "-p,--prefix", "PREFIX", options.prefix, "The conda environment or venv at this path");
  auto* name = add_value(app, "-n,--name", "NAME", options.name, "The environment with this name")->excludes(prefix);
  app.add_flag("--all-envs", options.all_envs, "Every environment that can be found")->excludes(prefix, name);
  add_value(app, "--sysroot", "DIR", options.sysroot, "A folder that stands for the Mac's /");
  add_repeatable(app, "--env", "NAME=VALUE", "Set a variable in the simulation (repeatable)",
                 [&options](const std::string& setting) { set_variable(options, setting); });
  add_value(app, "--cwd", "DIR", options.cwd, "Where relative paths start");
  add_value(app, "--macos", "VERSION", options.macos, "Simulate this release, such as 15.4");
  add_value(app, "--arch", "ARCH", options.arch, "Simulate an arm64 or x86_64 process");
  add_value(app, "--host", "PROGRAM", options.host, "Who calls dlopen (default: the environment's python)");
  app.add_flag("--quick", options.quick, "Do not look for missing symbols or bad signatures");
  add_repeatable(app, "--ignore", "RULE", "Neither report nor repair this rule (repeatable)",
                 [&options](const std::string& rule) { options.ignore.push_back(rule); });
  add_value(app, "-j,--jobs", "N", options.jobs, "Threads to use (default: one for each core)")
      ->check(CLI::Range(1, 4096));
  add_value(app, "--format", "FORMAT", arguments.format, "text or json; for tree, also dot");
  app.add_flag("-v,--verbose", arguments.verbose, "Show more, such as system libraries");
  app.add_flag("-h,--help", "Show help");
  app.add_flag("--version", "Show the version");
}

void add_own_options(CLI::App& app, Command command, Arguments& arguments) {
  app.option_defaults()->group(own_group);
  if (command == Command::tree) {
    add_value(app, "--dlopen", "NAME", arguments.dlopen, "Have the host open this name, instead of FILE");
  } else if (command == Command::fix) {
    app.add_flag("--dry-run", arguments.dry_run, "Show the plan and change nothing");
    app.add_flag("-y,--yes", arguments.yes, "Do not ask; needed without a terminal");
    app.add_flag("--unsafe", arguments.unsafe, "Also make the repairs that involve a guess");
  } else if (command == Command::undo) {
    auto* list = app.add_flag("--list", arguments.list, "List the repairs, and change nothing");
    app.add_flag("--skip-changed", arguments.skip_changed, "Leave the files that have changed since, and undo the rest")
        ->excludes(list);
  } else if (command == Command::edit) {
    app.add_flag("--sign", arguments.sign, "Sign ad hoc, which also follows any edit");
  } else if (command == Command::hook) {
    app.add_flag("--fix", arguments.fix, "Make the safe repairs that change these files alone");
    app.add_flag("--strict", arguments.strict, "Print errors and exit 1, for a recipe's tests");
  }
}

std::vector<Row> option_rows(const CLI::App& app, const char* group) {
  std::vector<Row> rows;
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group() != group) continue;
    const std::string letter = option->get_snames().empty() ? "    " : "-" + option->get_snames().front() + ", ";
    const std::string value = option->get_option_text().empty() ? "" : " " + option->get_option_text();
    rows.push_back({fmt::format("{}--{}{}", letter, option->get_lnames().front(), value), option->get_description()});
  }
  return rows;
}

std::string help_for(const CLI::App& app, const Arguments& arguments) {
  if (!arguments.command_named) return general_help(option_rows(app, common_group));
  std::vector<Row> own = arguments.command == Command::edit ? edit_flag_rows() : std::vector<Row>();
  std::ranges::move(option_rows(app, own_group), std::back_inserter(own));
  return command_help(synopsis_of(arguments.command), own, option_rows(app, common_group));
}

std::size_t values_after(const CLI::App& app, const std::string& word) {
  if (word == "--dlopen") return 1;
  const CLI::Option* option = app.get_option_no_throw(word);
  // In a cluster such as -vp, the last letter may take a value.
  if (option == nullptr && word.starts_with("-v") && word.size() == 3) option = app.get_option_no_throw({'-', word[2]});
  return option == nullptr ? edit_flag_values(word) : static_cast<std::size_t>(option->get_expected_min());
}

/// Takes the command and its operands, and returns each option with its values.
std::vector<Words> group_words(const CLI::App& app, Words words, Arguments& arguments) {
  std::vector<Words> options;
  while (!words.empty() && words.front() != "--") {
    const std::string& word = words.front();
    std::size_t taken = 1;
    const bool comes_first = !arguments.command_named && arguments.operands.empty();
    const Synopsis* named = comes_first ? synopsis_named(word) : nullptr;
    if (comes_first && word == "help") {
      static const std::string help_flag = "--help";
      options.emplace_back(&help_flag, 1);
    } else if (named != nullptr) {
      arguments.command = named->command;
      arguments.command_named = true;
    } else if (word.size() > 1 && word.front() == '-') {
      taken = std::min(1 + values_after(app, word), words.size());
      options.push_back(words.first(taken));
    } else {
      arguments.operands.push_back(word);
    }
    words = words.subspan(taken);
  }
  if (!words.empty()) arguments.operands.insert(arguments.operands.end(), words.begin() + 1, words.end());
  return options;
}

/// These decide how a mistake in any other option is reported.
void note_manner(const std::vector<Words>& options, Arguments& arguments) {
  for (const Words option : options) {
    if (option.front() == "--strict") arguments.strict = true;
    if (option.front() == "--format") arguments.format = option.back();
    if (option.front() == "--format=json") arguments.format = "json";
  }
}

bool lacks_value(const CLI::App& app, Words option) {
  const std::string& name = option.front();
  if (name.starts_with("--") && name.find('=') == name.size() - 1) return true;
  return option.size() == 1 && values_after(app, name) == 1;
}

/// What was probably meant by an option that this command lacks, as the end of a sentence.
std::string guess_for(const CLI::App& app, const std::string& unknown) {
  if (unknown == "--json") return "; did you mean --format json?";
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) names.push_back("--" + option->get_lnames().front());
  const std::string nearest = nearest_of(names, unknown);
  return nearest.empty() ? "" : fmt::format("; did you mean {}?", nearest);
}

void read_options(CLI::App& app, const std::vector<Words>& options, Arguments& arguments) {
  std::vector<std::string> words;
  for (const Words option : options) {
    const std::string& name = option.front();
    if (arguments.command == Command::edit && name.size() > 2 && name[1] != '-') {
      arguments.edits.push_back(edit_from(option));
    } else if (lacks_value(app, option)) {
      refuse(fmt::format("{} needs a value", name));
    } else {
      words.insert(words.end(), option.begin(), option.end());
    }
  }
  arguments.option_words = words;
  std::ranges::reverse(words);  // as CLI11 takes them
  try {
    app.allow_extras()->parse(words);
  } catch (const CLI::ParseError& error) {
    refuse(error.what());
  }
  if (const std::vector<std::string> unknown = app.remaining(); !unknown.empty()) {
    refuse(fmt::format("{} has no option {}{}", synopsis_of(arguments.command).name, unknown.front(),
                       guess_for(app, unknown.front())));
  }
}

void check_operands(const Arguments& arguments) {
  const Synopsis& synopsis = synopsis_of(arguments.command);
  const std::vector<std::string>& operands = arguments.operands;
  if (operands.size() < synopsis.least_operands) refuse(fmt::format("{} needs a FILE", synopsis.name));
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
  if (arguments.list && !operands.empty()) refuse("undo takes either an ID or --list");
}

void check_format(const Arguments& arguments) {
  const bool draws = arguments.command == Command::tree;
  if (arguments.format == "text" || arguments.json() || (draws && arguments.format == "dot")) return;
  refuse(fmt::format("--format is {}, not '{}'", draws ? "text, json or dot" : "text or json", arguments.format));
}

}  // namespace

void parse(const std::vector<std::string>& words, Arguments& arguments) {
  CLI::App app;
  add_common_options(app, arguments);
  const std::vector<Words> options = group_words(app, words, arguments);
  note_manner(options, arguments);
  add_own_options(app, arguments.command, arguments);
  read_options(app, options, arguments);

  if (app.count("--help") > 0) {
    arguments.reply = help_for(app, arguments);
  } else if (app.count("--version") > 0) {
    arguments.reply = fmt::format("rpathfix {}\n", version());
  } else {
    check_operands(arguments);
    check_format(arguments);
  }
}

}  // namespace rpathfix::cli
