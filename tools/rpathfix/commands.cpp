#include "commands.h"

#include <algorithm>
#include <array>
#include <list>
#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "package_fix.h"
#include "rpathfix/rpathfix.h"
#include "signals.h"

namespace rpathfix::cli {
namespace {

Status status_for(bool broken) { return broken ? Status::broken : Status::sound; }

/// Freeing all that a check has read takes a twentieth of its time, and the process is about to end.
template <typename Handle>
const Handle& kept_to_exit(Handle handle) {
  static auto* const kept = new std::list<Handle>();
  return kept->emplace_back(std::move(handle));
}

std::vector<Repair> interrupted_among(std::vector<Repair> repairs) {
  std::erase_if(repairs, [](const Repair& repair) { return repair.state() != "interrupted"; });
  return repairs;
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
      : arguments_(arguments),
        console_(console),
        options_(arguments.options),
        style_{.color = console.color(), .verbose = arguments.verbose, .lists_envs = options_.all_envs} {
    // What `fix` asks about is always shown whole.
    style_.quiet = arguments.quiet && arguments.command != Command::fix;
    if (arguments.command == Command::hook || arguments.quiet) return;
    options_.progress = [&console](const Progress& progress) {
      console.show(progress);
      return true;
    };
  }

  Status check() { return conclude(kept_to_exit(Inspector(options_).check(arguments_.operands))); }

  Status explain() {
    const Inspector inspector(options_);  // first, so that nobody pastes only to hear of a bad option
    const std::string file = arguments_.operands.empty() ? "-" : arguments_.operand();
    if (file == "-" && console_.interactive()) {
      console_.tell("Paste the error, then press Return and Ctrl-D. For a long one: pbpaste | rpathfix explain\n");
    }
    return conclude(inspector.explain(read_paste(file)));
  }

  Status preview() {
    const Inspector inspector(options_);
    const std::string file = arguments_.operands.empty() ? "-" : arguments_.operand();
    if (file == "-" && console_.interactive()) {
      throw Error("bad-option", "preview needs a plan, as in: conda install --dry-run --json NAME | rpathfix preview");
    }
    const Preview preview = inspector.preview(read_paste(file));
    console_.print(rendered(preview));
    return status_of(preview.findings());
  }

  Status tree() {
    const Inspector inspector(options_);
    const Trace trace =
        arguments_.dlopen.empty() ? inspector.trace(arguments_.operand()) : inspector.trace_dlopen(arguments_.dlopen);
    console_.print(arguments_.format == "dot" ? to_dot(trace, style_) : rendered(trace));
    if (!trace.loads() && arguments_.format == "text" && arguments_.dlopen.empty() && !arguments_.quiet) {
      console_.print(fmt::format("For the cause: {}\n", check_command()));
    }
    const Status status = status_for(!trace.loads());
    return trace.prefix().empty() ? status : unless_half_applied(interrupted_in(trace.prefix()), status);
  }

  Status why() {
    console_.print(rendered(kept_to_exit(Inspector(options_)).why(arguments_.operand())));
    return Status::sound;
  }

  Status show() {
    const Image image = Inspector(options_).show(arguments_.operand(), {.symbols = arguments_.symbols});
    if (!image.damage().empty()) {
      throw Error("malformed", fmt::format("cannot show {}: {}{}", arguments_.operand(),
                                           image.format() == "mach-o" ? "it is damaged: " : "", image.damage()));
    }
    console_.print(rendered(image));
    return Status::sound;
  }

  Status fix() {
    if (!arguments_.packages) return fix_files();
    require_way_to_ask();
    try {
      fix_packages(arguments_, options_, style_, console_, runs_, plan_options_);
      const bool is_foregone = std::ranges::any_of(runs_, [](const ClientRun& run) { return !run.outcome; });
      if (is_foregone && !arguments_.json()) console_.print("\nWithout that change of packages:\n\n");
      const Status status = fix_files();
      const std::vector<std::string> lost = lost_packages(runs_);
      if (lost.empty()) return status;
      console_.tell(fmt::format("rpathfix: the client has removed {}; the way back is above\n",
                                printable(fmt::to_string(fmt::join(lost, ", ")))));
      return std::max(status, Status::broken);
    } catch (const Error& error) {
      // Exit status 2 would say that nothing was changed.
      if (!has_started_client(runs_) || error.code() == "half-applied") throw;
      console_.tell(fmt::format("rpathfix: the client has run, but then {}\n", printable(error.what())));
      if (arguments_.json() && !console_.has_printed()) print_after_change(to_json(error));
      return Status::broken;
    }
  }

  Status undo() {
    if (arguments_.list) {
      const std::vector<Repair> journal = repairs(options_);
      console_.print(rendered(journal));
      return unless_half_applied(interrupted_among(journal), Status::sound);
    }
    const Uninterrupted writing;
    const auto reverse = arguments_.skip_changed ? undo_skipping_changed : rpathfix::undo;
    print_after_change(rendered(std::vector{reverse(options_, arguments_.operand())}));
    return Status::sound;
  }

  Status edit() {
    const Uninterrupted writing;
    const std::vector<EditedFile> files =
        edit_files(arguments_.operands, arguments_.edits, {.dry_run = arguments_.dry_run}, options_);
    if (arguments_.dry_run) {
      console_.print(rendered(files));
      return Status::sound;
    }
    for (const EditedFile& file : files) {
      const std::string name = printable(arguments_.operands.size() == 1 ? arguments_.operand() : file.path());
      for (const std::string& warning : file.warnings())
        console_.tell(fmt::format("rpathfix: warning: {}: {}\n", name, printable(warning)));
    }
    if (arguments_.json()) print_after_change(to_json(files));
    return Status::sound;
  }

  Status bundle() {
    std::optional<Uninterrupted> writing;
    if (!arguments_.dry_run) writing.emplace();
    const Bundle bundled =
        rpathfix::bundle(arguments_.operand(), {.into = arguments_.into, .dry_run = arguments_.dry_run}, options_);
    if (bundled.applied()) {
      print_after_change(rendered(bundled));
    } else {
      console_.print(rendered(bundled));
    }
    return status_of(bundled.findings());
  }

  Status hook() {
    std::optional<Uninterrupted> writing;
    if (arguments_.fix) writing.emplace();
    const HookOptions manner = {.fix = arguments_.fix, .strict = arguments_.strict};
    const Report report = rpathfix::hook(arguments_.operands, manner, options_);
    if (!arguments_.strict) return Status::sound;
    if (arguments_.json() && arguments_.fix) {
      print_after_change(to_json(report));
    } else if (arguments_.json()) {
      console_.print(to_json(report));
    } else if (!report.findings().empty() || report.checked() == 0) {
      console_.tell(to_text(report, {.verbose = arguments_.verbose, .quiet = arguments_.quiet}));
    }
    return unless_half_applied(report.interrupted(), status_of(report.findings()));
  }

  Status envs() {
    const std::vector<Environment> found = environments(options_);
    console_.print(rendered(found));
    Status status = Status::sound;
    for (const Environment& one : found) status = unless_half_applied(interrupted_in(one.prefix()), status);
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
  Status status_of(const std::vector<Finding>& findings) const {
    return status_for(arguments_.fail_on_warning ? !findings.empty()
                                                 : std::ranges::count(findings, "error", &Finding::severity) > 0);
  }

  Status fix_files() {
    const Inspector inspector(options_);
    const Report report = inspector.check(arguments_.operands);
    if (!report.interrupted().empty()) return conclude(report);
    const Plan plan = inspector.plan(report, plan_options_);

    // A plan with no changes would say that nothing was changed.
    const bool is_last_word = has_started_client(runs_) && plan.changes().empty();
    const bool saw_nothing = report.checked() == 0 && report.findings().empty();
    if (!arguments_.json() && arguments_.quiet && (arguments_.yes || plan.changes().empty()) && !arguments_.dry_run) {
      console_.print(to_text(plan.remaining(), {.color = style_.color, .quiet = true}));
    } else if (!arguments_.json()) {
      console_.print(is_last_word ? what_remains(plan) : saw_nothing ? to_text(report, style_) : to_text(plan, style_));
    }
    const bool wanted = !plan.changes().empty() && !arguments_.dry_run;
    if (wanted && (arguments_.yes || confirmed(plan))) return carry_out(plan);

    if (arguments_.json()) console_.print(to_json(plan, {}, runs_));
    // Even with nothing to repair, so that a script learns of its mistake before the day that it matters.
    require_way_to_ask();
    if (!plan.changes().empty() && !arguments_.json()) {
      console_.print(has_started_client(runs_) ? "Nothing more was changed.\n" : "Nothing was changed.\n");
    }
    return status_of(plan.changes().empty() ? plan.remaining() : report.findings());
  }

  std::string what_remains(const Plan& plan) const {
    const char* sound = lost_packages(runs_).empty() ? "Checked again: it is cured.\n" : "What is left loads.\n";
    return to_text(plan.remaining(), {style_.color, style_.verbose, true}) +
           (plan.leaves_errors() ? "Errors remain.\n" : sound);
  }

  void require_way_to_ask() const {
    if (console_.interactive() || arguments_.yes || arguments_.dry_run) return;
    throw Error("bad-option", "nothing was changed: with no terminal to ask on, fix needs --yes or --dry-run");
  }

  template <typename Result>
  std::string rendered(const Result& result) const {
    return arguments_.json() ? to_json(result) : to_text(result, style_);
  }

  Status conclude(const Report& report) {
    refuse_if_overtaken(report);
    console_.print(arguments_.format == "markdown" ? to_markdown(report, style_)
                   : arguments_.format == "github" ? to_github(report)
                                                   : rendered(report));
    return unless_half_applied(report.interrupted(), status_of(report.findings()));
  }

  /// What looked half applied may be the work of an rpathfix that is alive. The report is then of no settled state.
  void refuse_if_overtaken(const Report& report) const {
    for (const Repair& repair : report.interrupted()) {
      if (!interrupted_in(repair.prefix()).empty()) continue;
      throw Error("locked",
                  fmt::format("another rpathfix is changing {}; try again when it has finished", repair.prefix()));
    }
  }

  std::vector<Repair> interrupted_in(const std::string& prefix) const {
    return interrupted_among(repairs({.prefix = prefix, .sysroot = options_.sysroot}));
  }

  Status unless_half_applied(const std::vector<Repair>& interrupted, Status status) {
    for (const Repair& repair : interrupted) {
      console_.tell(fmt::format("rpathfix: a repair of {} is half applied. Reverse it:\n    {}\n",
                                printable(repair.prefix()), undo_command(repair)));
    }
    return interrupted.empty() ? status : Status::half_applied;
  }

  std::string check_command() const {
    std::string command = "rpathfix check";
    for (const std::string& word : arguments_.option_words) command += " " + shell_quoted(word);
    return command + (arguments_.operand().starts_with('-') ? " -- " : " ") + shell_quoted(arguments_.operand());
  }

  std::string undo_command(const Repair& repair) const {
    const std::string sysroot = options_.sysroot.empty() ? "" : " --sysroot " + shell_quoted(options_.sysroot);
    return fmt::format("rpathfix undo -p {}{}", shell_quoted(repair.prefix()), sysroot);
  }

  bool confirmed(const Plan& plan) {
    if (!console_.interactive()) return false;
    // Nobody should agree to a plan that went to a file or is yet to be printed.
    if (arguments_.json() || !console_.prints_to_terminal()) console_.tell(to_text(plan));
    return console_.confirm("\nApply this repair?");
  }

  Status carry_out(const Plan& plan) {
    const Uninterrupted writing;
    const std::vector<Repair> applied = rpathfix::apply(plan);
    std::string text = plan.leaves_errors() ? "\nApplied, but errors remain. To undo:\n" : "\nRepaired. To undo:\n";
    for (const Repair& repair : applied) text += fmt::format("    {}\n", undo_command(repair));
    if (arguments_.quiet && arguments_.yes) text.clear();
    print_after_change(arguments_.json() ? to_json(plan, applied, runs_) : text);
    return status_of(plan.remaining());
  }

  /// A failure must not become exit status 2, which says that nothing was changed.
  void print_after_change(std::string_view text) {
    try {
      console_.print(text);
    } catch (const Error& error) {
      console_.tell(fmt::format("rpathfix: the job was done, but {}\n", printable(error.what())));
    }
  }

  const Arguments& arguments_;
  Console& console_;
  Options options_;
  TextOptions style_;
  std::vector<ClientRun> runs_;
  PlanOptions plan_options_ = {.unsafe = arguments_.unsafe};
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
