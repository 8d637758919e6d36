#include "usage.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>
#include <limits>

#include <fmt/format.h>

#include "rpathfix/error.h"

namespace rpathfix::cli {
namespace {

using Values = Option::Values;

constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

constexpr auto command_table = std::to_array<Synopsis>({
    {.command = Command::check,
     .name = "check",
     .operands = "[NAME or PATH...]",
     .most_operands = any_number,
     .summary = "Say what will not load, and why",
     .details = "A NAME is what you import or install, in python or R. With no NAME or PATH it\n"
                "checks the whole environment, by default the active one. A .conda, .tar.bz2 or\n"
                ".whl file is judged as it will be once installed: alone, or with -p or -n in\n"
                "that environment. An app, a zip or a tar is judged as on another Mac.\n",
     .examples = "  rpathfix check sklearn\n"
                 "  rpathfix check -n tensorflow --format markdown    # for a bug report\n"
                 "  rpathfix check --all-envs --quick\n"
                 "  rpathfix check --fail-on warning output/osx-arm64/*.conda\n"
                 "  rpathfix check --standalone --format github dist/Pen.app\n"
                 "  rpathfix check --macos 27.0    # will it survive the upgrade?\n",
     .own_formats = {"markdown", "github"}},
    {.command = Command::explain,
     .name = "explain",
     .operands = "[FILE]",
     .most_operands = 1,
     .summary = "Diagnose an error that you paste",
     .details = "It reads FILE or standard input, and takes the environment from the error's\n"
                "paths. FILE is on this machine, also with --sysroot. When the error's files\n"
                "are not here, it says what the text alone shows.\n",
     .examples = "  pbpaste | rpathfix explain\n"
                 "  python -c 'import sklearn' 2>&1 | rpathfix explain\n",
     .own_formats = {"markdown"}},
    {.command = Command::preview,
     .name = "preview",
     .operands = "[FILE]",
     .most_operands = 1,
     .summary = "Say what an install, update or removal will break or cure",
     .details = "It reads FILE or standard input: what conda, mamba, micromamba or `pixi update`\n"
                "prints with --dry-run --json. It exits 1 if the plan would bring a new error.\n",
     .examples = "  conda install --dry-run --json opencv | rpathfix preview\n"
                 "  pixi update --dry-run --json | rpathfix preview\n"},
    {.command = Command::tree,
     .name = "tree",
     .operands = "FILE or NAME",
     .most_operands = 1,
     .summary = "Show each library that a file loads, and how it is found",
     .details = "A program is launched; any other file is opened by the host. Nothing really runs.\n"
                "A NAME is an import or a package. ARCHIVE/MEMBER is a file in an archive.\n",
     .examples = "  rpathfix tree \"$CONDA_PREFIX/bin/curl\"\n"
                 "  rpathfix tree scipy.linalg._flapack\n"
                 "  rpathfix tree --dlopen libcairo.2.dylib\n"
                 "  rpathfix tree --format dot module.so | dot -Tsvg >module.svg\n",
     .own_formats = {"dot"}},
    {.command = Command::why,
     .name = "why",
     .operands = "NAME",
     .least_operands = 1,
     .most_operands = 1,
     .summary = "Say who owns a library, and who needs it",
     .details = "NAME is a file's name, a path, a package or an import. The library may be one that\n"
                "is absent. For a package with no library, it tells which packages require it.\n"
                "ARCHIVE/NAME asks about a library in an archive.\n",
     .examples = "  rpathfix why libomp.dylib\n"
                 "  rpathfix why libopenblas\n"},
    {.command = Command::show,
     .name = "show",
     .operands = "FILE",
     .least_operands = 1,
     .most_operands = 1,
     .summary = "Show one file's load commands, signature and symbols",
     .details = "It tells what `otool -L` does, with -v what `otool -l` does, and with --symbols\n"
                "what `nm -g` does. It reads that file alone, which may be ARCHIVE/MEMBER.\n",
     .examples = "  rpathfix show lib/libz.1.dylib\n"
                 "  rpathfix show --symbols module.so | grep dgesv\n"},
    {.command = Command::fix,
     .name = "fix",
     .operands = "[NAME or PATH...]",
     .most_operands = any_number,
     .summary = "Show a verified repair, ask, and apply it",
     .details = "Every change to a file is made or none is, and `rpathfix undo` reverses them.\n",
     .examples = "  rpathfix fix --dry-run\n"
                 "  rpathfix fix -n tensorflow --yes\n"
                 "  rpathfix fix --packages    # let conda change packages too\n"},
    {.command = Command::undo,
     .name = "undo",
     .operands = "[ID]",
     .most_operands = 1,
     .completion = Completion::nothing,
     .summary = "Reverse a repair, finished or interrupted",
     .details = "Without an ID it reverses the last one not yet undone. A file that has since been\n"
                "removed or installed again is left as it is.\n",
     .examples = "  rpathfix undo -n tensorflow\n"
                 "  rpathfix undo --list\n"},
    {.command = Command::edit,
     .name = "edit",
     .operands = "FILE...",
     .least_operands = 1,
     .most_operands = any_number,
     .summary = "Change load commands, with install_name_tool's flags",
     .details = "The edits are made in every slice, and each file is signed again. All the files\n"
                "are edited, or none is. Their hard links keep the old content. No journal is\n"
                "kept, so `rpathfix undo` does not reverse it.\n",
     .examples = "  rpathfix edit -add_rpath @loader_path/../lib bin/tool\n"
                 "  rpathfix edit -change /opt/lib/libz.1.dylib @rpath/libz.1.dylib module.so\n"
                 "  rpathfix edit --sign lib/*.dylib\n"},
    {.command = Command::bundle,
     .name = "bundle",
     .operands = "PATH",
     .least_operands = 1,
     .most_operands = 1,
     .completion = Completion::folder,
     .summary = "Copy into an app or a folder the libraries that it needs",
     .details = "It rewrites the load paths, and signs what it changes. It writes only if the\n"
                "result would load on another Mac, and then all or nothing. No journal is kept.\n"
                "With -p or -n, a library that is not found is taken from that environment.\n",
     .examples = "  rpathfix bundle dist/Pen.app\n"
                 "  rpathfix bundle --dry-run --into libexec/libs dist/pen\n"},
    {.command = Command::hook,
     .name = "hook",
     .operands = "FILE...",
     .least_operands = 1,
     .most_operands = any_number,
     .summary = "Check files from a package's post-link script",
     .details = "Each FILE is relative to $PREFIX, and problems go to $PREFIX/.messages.txt.\n"
                "Without --strict it prints nothing and exits 0, even after a bad option.\n",
     .examples = "  rpathfix hook --fix bin/tool lib/libtool.dylib\n"
                 "  rpathfix hook --strict bin/tool    # in a recipe's tests\n"},
    {.command = Command::envs,
     .name = "envs",
     .operands = "",
     .completion = Completion::nothing,
     .summary = "List the conda, mamba and pixi environments",
     .details = "These are the ones that -n and --all-envs choose from.\n",
     .examples = "  rpathfix envs --format json\n"},
    {.command = Command::rules,
     .name = "rules",
     .operands = "[NAME]",
     .most_operands = 1,
     .completion = Completion::rule,
     .summary = "List the causes that it knows, or explain one",
     .details = "Each finding names its rule, as in error[dangling-link].\n",
     .examples = "  rpathfix rules dangling-link\n"},
});

void store_variable(Arguments& to, Values values) {
  const std::string& setting = values[0];
  const std::size_t equals = setting.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw Error("bad-option", fmt::format("--env needs NAME=VALUE, not '{}'", setting));
  }
  to.options.variables[setting.substr(0, equals)] = setting.substr(equals + 1);
}

unsigned number_for(std::string_view option, const std::string& text, unsigned least, unsigned most) {
  const char* end = text.data() + text.size();
  unsigned number = 0;
  const std::from_chars_result result = std::from_chars(text.data(), end, number);
  if (result.ptr != end || result.ec != std::errc() || number < least || number > most)
    throw Error("bad-option", fmt::format("{} needs a number from {} to {}, not '{}'", option, least, most, text));
  return number;
}

void store_fail_on(Arguments& to, Values values) {
  if (values[0] != "error" && values[0] != "warning") {
    throw Error("bad-option", fmt::format("--fail-on is error or warning, not '{}'", values[0]));
  }
  to.fail_on_warning = values[0] == "warning";
}

constexpr auto option_table = std::to_array<Option>({
    {.name = "--prefix",
     .letter = 'p',
     .values = "PREFIX",
     .completion = Completion::folder,
     .summary = "The conda environment, venv or python at this path",
     .details = "The path may also be that of its python, or of a pixi workspace. Its `envs/` and `pkgs/` are no part "
                "of it.",
     .is_repeatable = true,
     .not_with = "--all-envs",
     .store = [](Arguments& to, Values v) { to.options.prefixes.push_back(v[0]); }},
    {.name = "--name",
     .letter = 'n',
     .values = "NAME",
     .completion = Completion::environment,
     .summary = "The environment with this name",
     .is_repeatable = true,
     .not_with = "--all-envs",
     .store = [](Arguments& to, Values v) { to.options.names.push_back(v[0]); }},
    {.name = "--all-envs",
     .summary = "Every environment that can be found",
     .store = [](Arguments& to, Values) { to.options.all_envs = true; }},
    {.name = "--sysroot",
     .values = "DIR",
     .completion = Completion::folder,
     .summary = "A folder that stands for the Mac's /",
     .details = "Every other path is then a Mac path, and nothing outside DIR is read, but for the FILE of `explain` "
                "or `preview`."
                " This process's own variables are ignored, so give those that matter with `--env`.",
     .store = [](Arguments& to, Values v) { to.options.sysroot = v[0]; }},
    {.name = "--env",
     .values = "NAME=VALUE",
     .summary = "Set a variable in the simulation",
     .details = "It overrides the environment's activation, which overrides your shell's variables.",
     .is_repeatable = true,
     .store = store_variable},
    {.name = "--cwd",
     .values = "DIR",
     .completion = Completion::folder,
     .summary = "Where relative paths start",
     .details = "That holds for the arguments and for the simulated process.",
     .store = [](Arguments& to, Values v) { to.options.cwd = v[0]; }},
    {.name = "--macos",
     .values = "VERSION",
     .summary = "Simulate this release, such as 15.4",
     .details = "The oldest is 11, and 16 means 26. The default is this Mac's, or else the newest that is known. A "
                "release that is not known yet gets the newest rules, and the report says so.",
     .store = [](Arguments& to, Values v) { to.options.macos = v[0]; }},
    {.name = "--arch",
     .values = "ARCH",
     .completion = Completion::architecture,
     .summary = "Simulate an arm64 or x86_64 process",
     .details = "The default is the program's own. A universal program gets that of the environment's python.",
     .store = [](Arguments& to, Values v) { to.options.arch = v[0]; }},
    {.name = "--host",
     .values = "PROGRAM",
     .completion = Completion::file,
     .summary = "The program that opens modules (default: the env's python)",
     .store = [](Arguments& to, Values v) { to.options.host = v[0]; }},
    {.name = "--no-host",
     .summary = "Open the modules from a program that has no rpaths",
     .details = "Use it when R, Julia or an app embeds python.",
     .store = [](Arguments& to, Values) { to.options.no_host = true; }},
    {.name = "--refused",
     .values = "FILE",
     .completion = Completion::file,
     .summary = "Assume that macOS has refused this file",
     .details = "A duplicate rpath or an unsound signature in it is then an error on any release. `explain` adds this "
                "to its `fix` command when only the pasted error shows the refusal.",
     .is_repeatable = true,
     .store = [](Arguments& to, Values v) { to.options.refused.push_back(v[0]); }},
    {.name = "--quick",
     .summary = "Do not look for missing symbols or bad signatures",
     .details = "Repairs are still fully verified.",
     .store = [](Arguments& to, Values) { to.options.quick = true; }},
    {.name = "--ignore",
     .values = "RULE",
     .completion = Completion::rule,
     .summary = "Neither report nor repair this rule; RULE:GLOB for some files",
     .details = "GLOB is matched against the file at fault and the file that needs it, by their paths "
                "below the prefix or site-packages. "
                "A `*` also matches slashes.",
     .is_repeatable = true,
     .store = [](Arguments& to, Values v) { to.options.ignore.push_back(v[0]); }},
    {.name = "--fail-on",
     .values = "LEVEL",
     .summary = "Exit 1 for an error (the default), or also for a warning",
     .details = "LEVEL is `error` or `warning`.",
     .store = store_fail_on},
    {.name = "--jobs",
     .letter = 'j',
     .values = "N",
     .summary = "Threads to use (default: one for each core)",
     .details = "The output does not depend on it.",
     .store = [](Arguments& to, Values values) { to.options.jobs = number_for("--jobs", values[0], 1, 4096); }},
    {.name = "--format",
     .values = "FORMAT",
     .completion = Completion::format,
     .summary = "text or json; markdown, github or dot for some commands",
     .details = "`check` and `explain` have `markdown`, `check` has `github` for annotations, and `tree` has `dot`.",
     .store = [](Arguments& to, Values v) { to.format = v[0]; }},
    {.name = "--verbose",
     .letter = 'v',
     .summary = "Show more, such as system libraries",
     .store = [](Arguments& to, Values) { to.verbose = true; }},
    {.name = "--quiet",
     .letter = 'q',
     .summary = "Print one line for each problem, and nothing if all is well",
     .details = "It shortens the text of `check`, `explain`, `preview`, `tree` and `fix --yes`, and hides progress.",
     .not_with = "--verbose",
     .store = [](Arguments& to, Values) { to.quiet = true; }},
    {.name = "--help", .letter = 'h', .summary = "Show help"},
    {.name = "--version", .summary = "Show the version"},

    {.command = Command::check,
     .name = "--standalone",
     .summary = "Check as on a Mac that has only these files and the system",
     .store = [](Arguments& to, Values) { to.options.standalone = true; }},
    {.command = Command::tree,
     .name = "--dlopen",
     .values = "NAME",
     .completion = Completion::file,
     .summary = "Have the host open this name, instead of FILE",
     .store = [](Arguments& to, Values v) { to.dlopen = v[0]; }},

    {.command = Command::show,
     .name = "--symbols",
     .summary = "Also list what it imports and exports",
     .store = [](Arguments& to, Values) { to.symbols = true; }},

    {.command = Command::fix,
     .name = "--dry-run",
     .summary = "Show the plan and change nothing",
     .store = [](Arguments& to, Values) { to.dry_run = true; }},
    {.command = Command::fix,
     .name = "--yes",
     .letter = 'y',
     .summary = "Do not ask; needed without a terminal",
     .details = "Without a terminal, `fix` exits 2 unless it has this or `--dry-run`.",
     .store = [](Arguments& to, Values) { to.yes = true; }},
    {.command = Command::fix,
     .name = "--packages",
     .summary = "First find builds that fit, and have the client install them",
     .details =
         "It searches the channels of conda, mamba or micromamba, and prints what pip or pixi should install. "
         "The client's plan is downloaded and previewed before you are asked, also in a dry run. This is the only "
         "option that starts a process or leads to use of the network.",
     .store = [](Arguments& to, Values) { to.packages = true; }},
    {.command = Command::fix,
     .name = "--max-downloads",
     .values = "N",
     .summary = "Builds that --packages may download to try (default: 40)",
     .store = [](Arguments& to,
                 Values values) { to.max_downloads = number_for("--max-downloads", values[0], 0, 100'000); }},
    {.command = Command::fix,
     .name = "--max-megabytes",
     .values = "N",
     .summary = "Megabytes that --packages may download (default: 2000)",
     .store = [](Arguments& to,
                 Values values) { to.max_megabytes = number_for("--max-megabytes", values[0], 0, 1'000'000); }},
    {.command = Command::fix,
     .name = "--unsafe",
     .summary = "Also make the repairs that involve a guess",
     .details = "It may then copy a library from another environment, choose among several libraries, sign a file "
                "that differs from its package's record, or replace a developer's signature.",
     .store = [](Arguments& to, Values) { to.unsafe = true; }},

    {.command = Command::undo,
     .name = "--list",
     .summary = "List the repairs, and change nothing",
     .not_with = "--skip-changed",
     .store = [](Arguments& to, Values) { to.list = true; }},
    {.command = Command::undo,
     .name = "--skip-changed",
     .summary = "Leave the files that have changed since, and undo the rest",
     .details = "Without it, `undo` refuses a finished repair if one of its files has other content.",
     .store = [](Arguments& to, Values) { to.skip_changed = true; }},

    {.command = Command::edit,
     .name = "-add_rpath",
     .values = "RPATH",
     .summary = "Add an rpath, after the others",
     .is_repeatable = true,
     .store = [](Arguments& to, Values v) { to.edits.push_back(Edit::add_rpath(v[0])); }},
    {.command = Command::edit,
     .name = "-delete_rpath",
     .values = "RPATH",
     .summary = "Drop an rpath",
     .is_repeatable = true,
     .store = [](Arguments& to, Values v) { to.edits.push_back(Edit::delete_rpath(v[0])); }},
    {.command = Command::edit,
     .name = "-rpath",
     .values = "OLD NEW",
     .summary = "Change an rpath",
     .is_repeatable = true,
     .store = [](Arguments& to, Values v) { to.edits.push_back(Edit::change_rpath(v[0], v[1])); }},
    {.command = Command::edit,
     .name = "-change",
     .values = "OLD NEW",
     .summary = "Change a dependency's load path, if the file has it",
     .is_repeatable = true,
     .store = [](Arguments& to, Values v) { to.edits.push_back(Edit::change_load_path(v[0], v[1])); }},
    {.command = Command::edit,
     .name = "-id",
     .values = "NAME",
     .summary = "Change a library's install name",
     .store = [](Arguments& to, Values v) { to.edits.push_back(Edit::change_install_name(v[0])); }},
    {.command = Command::edit,
     .name = "--drop-duplicate-rpaths",
     .summary = "Keep only the first of equal rpaths, as macOS 15.4 demands",
     .store = [](Arguments& to, Values) { to.edits.push_back(Edit::drop_duplicate_rpaths()); }},
    {.command = Command::edit,
     .name = "--clear-zero-fill",
     .summary = "Clear the offsets of zero-fill sections, which macOS 27 refuses",
     .store = [](Arguments& to, Values) { to.edits.push_back(Edit::clear_zero_fill_offsets()); }},
    {.command = Command::edit,
     .name = "--sign",
     .summary = "Sign ad hoc; every edit does this too",
     .store = [](Arguments& to, Values) { to.sign = true; }},
    {.command = Command::edit,
     .name = "--dry-run",
     .summary = "Say which files would change, and change nothing",
     .store = [](Arguments& to, Values) { to.dry_run = true; }},

    {.command = Command::bundle,
     .name = "--into",
     .values = "DIR",
     .summary = "Where copies go (default: Contents/Frameworks, or lib)",
     .store = [](Arguments& to, Values v) { to.into = v[0]; }},
    {.command = Command::bundle,
     .name = "--dry-run",
     .summary = "Say what would be copied and edited, and change nothing",
     .store = [](Arguments& to, Values) { to.dry_run = true; }},
    {.command = Command::hook,
     .name = "--fix",
     .summary = "Make the safe repairs that change these files alone",
     .store = [](Arguments& to, Values) { to.fix = true; }},
    {.command = Command::hook,
     .name = "--strict",
     .summary = "Print problems and exit 1 on an error, for a recipe's tests",
     .details = "It writes no `.messages.txt`, and warns of what loads only on this machine.",
     .store = [](Arguments& to, Values) { to.strict = true; }},
});

constexpr auto status_table = std::to_array<ExitStatus>({
    {0, "Nothing is broken, or all was repaired", "Warnings are allowed, unless `--fail-on warning` is given."},
    {1, "Errors remain", "That includes a dry run, and a plan that you refused. `preview` counts only new errors."},
    {2, "The job could not be done, and nothing was changed", "Standard error says why."},
    {3, "A repair is half applied: run `rpathfix undo`", "Until then, any command that meets it says so."},
});

}  // namespace

const std::string_view purpose = "Explains and repairs \"Library not loaded\" in conda environments on macOS";

const std::string_view general_examples =
    "  pbpaste | rpathfix explain     # diagnose the error that you just copied\n"
    "  rpathfix                       # check the active environment\n"
    "  rpathfix fix -n tensorflow     # repair another one\n"
    "  rpathfix undo -n tensorflow    # and take the repair back\n";

std::vector<std::string_view> Synopsis::formats() const {
  std::vector<std::string_view> all = {"text", "json"};
  std::ranges::remove_copy(own_formats, std::back_inserter(all), "");
  return all;
}

std::size_t Option::value_count() const { return values.empty() ? 0 : 1 + std::ranges::count(values, ' '); }

std::vector<std::string> Option::spellings() const {
  if (letter == 0) return {std::string(name)};
  return {std::string{'-', letter}, std::string(name)};
}

std::span<const Synopsis> synopses() { return command_table; }

const Synopsis& synopsis_of(Command command) { return *std::ranges::find(command_table, command, &Synopsis::command); }

const Synopsis* synopsis_named(std::string_view name) {
  for (const Synopsis& synopsis : command_table) {
    if (synopsis.name == name) return &synopsis;
  }
  return nullptr;
}

std::span<const Option> all_options() { return option_table; }

std::vector<Option> options_of(std::optional<Command> command) {
  std::vector<Option> options;
  std::ranges::copy_if(option_table, std::back_inserter(options),
                       [&](const Option& option) { return option.command == command; });
  return options;
}

const Option* option_spelt(std::string_view word) {
  for (const Option& option : option_table) {
    if (std::ranges::count(option.spellings(), word) > 0) return &option;
  }
  return nullptr;
}

std::span<const ExitStatus> exit_statuses() { return status_table; }

}  // namespace rpathfix::cli
