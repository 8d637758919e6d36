#include "fix.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "package_fix.h"
#include "signals.h"

namespace rpathfix::cli {
namespace {

class Fix {
 public:
  Fix(const Arguments& arguments, const Options& options, Console& console, Reporter& reporter)
      : arguments_(arguments), options_(options), console_(console), reporter_(reporter) {}

  Status run() {
    if (!arguments_.packages) return repair_files();
    require_way_to_ask();
    try {
      Status status = Status::broken;
      fix_packages(arguments_, options_, style_, console_, done_, [&] {
        const bool is_foregone = std::ranges::any_of(done_.runs, [](const ClientRun& run) { return !run.outcome; });
        if (is_foregone && !arguments_.json()) console_.print("\nWithout that change of packages:\n\n");
        status = repair_files();
        return goes_on_;
      });
      const std::vector<std::string> lost = lost_packages(done_.runs);
      if (lost.empty()) return status;
      console_.tell(fmt::format("rpathfix: the client has removed {}; the way back is above\n",
                                printable(fmt::to_string(fmt::join(lost, ", ")))));
      return std::max(status, Status::broken);
    } catch (const Error& error) {
      // Exit status 2 would say that nothing was changed.
      if (!done_.has_changed() || error.code() == "half-applied") throw;
      console_.tell(fmt::format("rpathfix: {}, but then {}\n",
                                done_.has_started_client() ? "the client has run" : "a repair was applied",
                                printable(error.what())));
      if (arguments_.json() && !console_.has_printed()) reporter_.print_after_change(to_json(error));
      return Status::broken;
    }
  }

 private:
  Status repair_files() {
    goes_on_ = false;
    const Inspector inspector(options_);
    const Report report = inspector.check(arguments_.operands);
    if (!report.interrupted().empty()) return reporter_.conclude(report);
    const Plan plan = inspector.plan(report, done_.tried);
    const bool is_wanted = !plan.changes().empty() && !arguments_.dry_run;
    const bool is_last = !(is_wanted && arguments_.packages && uncovers_error(plan, report));

    if (!arguments_.json()) show(plan, report, is_last);
    if (is_wanted && (arguments_.yes || confirmed(plan))) return carry_out(plan, is_last);

    if (arguments_.json()) console_.print(to_json(plan, done_.repairs, done_.runs));
    // Even with nothing to repair, so that a script learns of its mistake before the day that it matters.
    require_way_to_ask();
    if (!plan.changes().empty() && !arguments_.json()) {
      console_.print(done_.has_changed() ? "Nothing more was changed.\n" : "Nothing was changed.\n");
    }
    return reporter_.status_of(plan.changes().empty() ? plan.remaining() : report.findings());
  }

  /// Whether an error shows only after the repair, so that no change of packages has been sought for it.
  static bool uncovers_error(const Plan& plan, const Report& report) {
    return std::ranges::any_of(plan.remaining(), [&](const Finding& left) {
      return left.severity() == "error" && std::ranges::none_of(report.findings(), [&](const Finding& known) {
               return known.prefix() == left.prefix() && known.message() == left.message();
             });
    });
  }

  void show(const Plan& plan, const Report& report, bool is_last) {
    if (arguments_.quiet && (arguments_.yes || plan.changes().empty()) && !arguments_.dry_run) {
      if (is_last) console_.print(to_text(plan.remaining(), {.color = style_.color, .quiet = true}));
    } else if (done_.has_changed() && plan.changes().empty()) {
      // A plan with no changes would say that nothing was changed.
      const char* sound = lost_packages(done_.runs).empty() ? "Checked again: it is cured.\n" : "What is left loads.\n";
      console_.print(to_text(plan.remaining(), {style_.color, style_.verbose, true}) +
                     (plan.leaves_errors() ? "Errors remain.\n" : sound));
    } else {
      const bool saw_nothing = report.checked() == 0 && report.findings().empty();
      console_.print(saw_nothing ? to_text(report, style_) : to_text(plan, style_));
    }
  }

  void require_way_to_ask() const {
    if (console_.interactive() || arguments_.yes || arguments_.dry_run) return;
    throw Error("bad-option", "nothing was changed: with no terminal to ask on, fix needs --yes or --dry-run");
  }

  bool confirmed(const Plan& plan) {
    if (!console_.interactive()) return false;
    // Nobody should agree to a plan that went to a file or is yet to be printed.
    if (arguments_.json() || !console_.prints_to_terminal()) console_.tell(to_text(plan));
    return console_.confirm("\nApply this repair?");
  }

  Status carry_out(const Plan& plan, bool is_last) {
    const Uninterrupted writing;
    std::string text = plan.leaves_errors() ? "\nApplied, but errors remain. To undo:\n" : "\nRepaired. To undo:\n";
    for (const Repair& repair : apply(plan)) {
      text += fmt::format("    {}\n", reporter_.undo_command(repair));
      done_.repairs.push_back(repair);
    }
    if (!is_last) text += "\n";
    if (arguments_.quiet && arguments_.yes) text.clear();
    if (!arguments_.json()) {
      reporter_.print_after_change(text);
    } else if (is_last) {
      reporter_.print_after_change(to_json(plan, done_.repairs, done_.runs));
    }
    goes_on_ = !is_last;
    return reporter_.status_of(plan.remaining());
  }

  const Arguments& arguments_;
  const Options& options_;
  Console& console_;
  Reporter& reporter_;
  const TextOptions& style_ = reporter_.style();
  FixLog done_ = {.tried = {.unsafe = arguments_.unsafe}};
  bool goes_on_ = false;  ///< The last repair has uncovered an error.
};

}  // namespace

Status run_fix(const Arguments& arguments, const Options& options, Console& console, Reporter& reporter) {
  return Fix(arguments, options, console, reporter).run();
}

}  // namespace rpathfix::cli
