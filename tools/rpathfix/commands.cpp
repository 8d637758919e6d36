#include "commands.h"

#include <algorithm>
#include <array>
#include <list>
#include <optional>

#include <fmt/format.h>

#include "fix.h"
#include "reporter.h"
#include "rpathfix/rpathfix.h"
#include "signals.h"

namespace rpathfix::cli {
namespace {

/// Freeing all that a check has read takes a twentieth of its time, and the process is about to end.
template <typename Handle>
const Handle& kept_to_exit(Handle handle) {
  static auto* const kept = new std::list<Handle>();
  return kept->emplace_back(std::move(handle));
}

/// Only when environments are looked for, since that is what the settings bear on.
void warn_of_settings(const Arguments& arguments, Console& console) {
  const bool searches = arguments.command == Command::envs || arguments.options.all_envs ||
                        !arguments.options.name.empty() || !arguments.options.names.empty();
  if (!searches || arguments.command == Command::hook) return;
  for (const std::string& problem : settings_problems(arguments.options)) {
    console.tell(fmt::format("rpathfix: warning: {}\n", printable(problem)));
  }
}

class Runner {
 public:
  Runner(const Arguments& arguments, Console& console)
      : arguments_(arguments), console_(console), options_(arguments.options), reporter_(arguments, console) {
    if (arguments.command == Command::hook || arguments.quiet) return;
    options_.progress = [&console](const Progress& progress) {
      console.show(progress);
      return true;
    };
  }

  Status check() { return reporter_.conclude(kept_to_exit(Inspector(options_).check(arguments_.operands))); }

  Status explain() {
    const Inspector inspector(options_);  // first, so that nobody pastes only to hear of a bad option
    const std::string file = arguments_.operands.empty() ? "-" : arguments_.operand();
    if (file == "-" && console_.interactive()) {
      console_.tell("Paste the error, then press Return and Ctrl-D. For a long one: pbpaste | rpathfix explain\n");
    }
    return reporter_.conclude(inspector.explain(read_paste(file)));
  }

  Status preview() {
    const Inspector inspector(options_);
    const std::string file = arguments_.operands.empty() ? "-" : arguments_.operand();
    if (file == "-" && console_.interactive()) {
      throw Error("bad-option", "preview needs a plan, as in: conda install --dry-run --json NAME | rpathfix preview");
    }
    const Preview preview = inspector.preview(read_paste(file));
    console_.print(reporter_.rendered(preview));
    return reporter_.status_of(preview.findings());
  }

  Status tree() {
    const Inspector inspector(options_);
    const Trace trace =
        arguments_.dlopen.empty() ? inspector.trace(arguments_.operand()) : inspector.trace_dlopen(arguments_.dlopen);
    console_.print(arguments_.format == "dot" ? to_dot(trace, reporter_.style()) : reporter_.rendered(trace));
    if (!trace.loads() && arguments_.format == "text" && arguments_.dlopen.empty() && !arguments_.quiet) {
      console_.print(fmt::format("For the cause: {}\n", check_command()));
    }
    const Status status = status_for(!trace.loads());
    return trace.prefix().empty() ? status
                                  : reporter_.unless_half_applied(reporter_.interrupted_in(trace.prefix()), status);
  }

  Status why() {
    console_.print(reporter_.rendered(kept_to_exit(Inspector(options_)).why(arguments_.operand())));
    return Status::sound;
  }

  Status show() {
    const Image image = Inspector(options_).show(arguments_.operand(), {.symbols = arguments_.symbols});
    if (!image.damage().empty()) {
      throw Error("malformed", fmt::format("cannot show {}: {}{}", arguments_.operand(),
                                           image.format() == "mach-o" ? "it is damaged: " : "", image.damage()));
    }
    console_.print(reporter_.rendered(image));
    return Status::sound;
  }

  Status fix() { return run_fix(arguments_, options_, console_, reporter_); }

  Status undo() {
    if (arguments_.list) {
      const std::vector<Repair> journal = repairs(options_);
      console_.print(reporter_.rendered(journal));
      return reporter_.unless_half_applied(interrupted_among(journal), Status::sound);
    }
    const Uninterrupted writing;
    const auto reverse = arguments_.skip_changed ? undo_skipping_changed : rpathfix::undo;
    reporter_.print_after_change(reporter_.rendered(std::vector{reverse(options_, arguments_.operand())}));
    return Status::sound;
  }

  Status edit() {
    const Uninterrupted writing;
    const std::vector<EditedFile> files =
        edit_files(arguments_.operands, arguments_.edits, {.dry_run = arguments_.dry_run}, options_);
    if (arguments_.dry_run) {
      console_.print(reporter_.rendered(files));
      return Status::sound;
    }
    for (const EditedFile& file : files) {
      const std::string name = printable(arguments_.operands.size() == 1 ? arguments_.operand() : file.path());
      for (const std::string& warning : file.warnings())
        console_.tell(fmt::format("rpathfix: warning: {}: {}\n", name, printable(warning)));
    }
    if (arguments_.json()) reporter_.print_after_change(to_json(files));
    return Status::sound;
  }

  Status bundle() {
    std::optional<Uninterrupted> writing;
    if (!arguments_.dry_run) writing.emplace();
    const Bundle bundled =
        rpathfix::bundle(arguments_.operand(), {.into = arguments_.into, .dry_run = arguments_.dry_run}, options_);
    if (bundled.applied()) {
      reporter_.print_after_change(reporter_.rendered(bundled));
    } else {
      console_.print(reporter_.rendered(bundled));
    }
    return reporter_.status_of(bundled.findings());
  }

  Status hook() {
    std::optional<Uninterrupted> writing;
    if (arguments_.fix) writing.emplace();
    const HookOptions manner = {.fix = arguments_.fix, .strict = arguments_.strict};
    const Report report = rpathfix::hook(arguments_.operands, manner, options_);
    if (!arguments_.strict) return Status::sound;
    if (arguments_.json() && arguments_.fix) {
      reporter_.print_after_change(to_json(report));
    } else if (arguments_.json()) {
      console_.print(to_json(report));
    } else if (!report.findings().empty() || report.checked() == 0) {
      console_.tell(to_text(report, {.verbose = arguments_.verbose, .quiet = arguments_.quiet}));
    }
    return reporter_.unless_half_applied(report.interrupted(), reporter_.status_of(report.findings()));
  }

  Status envs() {
    const std::vector<Environment> found = environments(options_);
    console_.print(reporter_.rendered(found));
    Status status = Status::sound;
    for (const Environment& one : found)
      status = reporter_.unless_half_applied(reporter_.interrupted_in(one.prefix()), status);
    return status;
  }

  Status rules() {
    const bool all = arguments_.operands.empty();
    const std::vector<Rule> chosen = all ? rpathfix::rules() : std::vector{rule(arguments_.operand())};
    if (arguments_.json()) {
      console_.print(to_json(chosen));
    } else {
      console_.print(all ? to_text(chosen) : to_text(chosen.front()));
    }
    return Status::sound;
  }

 private:
  std::string check_command() const {
    std::string command = "rpathfix check";
    for (const std::string& word : arguments_.option_words) command += " " + shell_quoted(word);
    return command + (arguments_.operand().starts_with('-') ? " -- " : " ") + shell_quoted(arguments_.operand());
  }

  const Arguments& arguments_;
  Console& console_;
  Options options_;
  Reporter reporter_;
};

Status run_command(const Arguments& arguments, Console& console) {
  warn_of_settings(arguments, console);
  Runner runner(arguments, console);
  switch (arguments.command) {
    case Command::check:
      return runner.check();
    case Command::explain:
      return runner.explain();
    case Command::preview:
      return runner.preview();
    case Command::tree:
      return runner.tree();
    case Command::why:
      return runner.why();
    case Command::show:
      return runner.show();
    case Command::fix:
      return runner.fix();
    case Command::undo:
      return runner.undo();
    case Command::edit:
      return runner.edit();
    case Command::bundle:
      return runner.bundle();
    case Command::hook:
      return runner.hook();
    case Command::envs:
      return runner.envs();
    case Command::rules:
      return runner.rules();
  }
  return Status::failed;
}

/// Every verdict that all is well holds only for what was looked at.
void warn_if_quick(const Arguments& arguments, Console& console) {
  using enum Command;
  const bool judges = std::ranges::count(std::array{check, explain, preview, tree, fix}, arguments.command) > 0;
  if (judges && arguments.options.quick && !arguments.json() && !arguments.quiet)
    console.tell("rpathfix: note: with --quick, missing symbols and bad signatures were not looked for\n");
}

}  // namespace

Status run(const Arguments& arguments, Console& console) {
  const Status status = run_command(arguments, console);
  if (status == Status::sound) warn_if_quick(arguments, console);
  return status;
}

}  // namespace rpathfix::cli
