#include "package_fix.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "client.h"
#include "rpathfix/rpathfix.h"
#include "signals.h"

namespace rpathfix::cli {
namespace {

using Step = std::vector<std::string>;

/// Why a plan is not to be carried out for a finding, as a clause; "" if it may be.
std::string objection_to(const Preview& preview, const Finding& finding) {
  for (const PackageChange& change : preview.changes()) {
    if (change.requested() && change.new_version().empty())
      return fmt::format("it would remove {}, which you asked for", change.name());
  }
  if (preview.changes().empty()) return "it would change nothing";
  if (preview.broken()) return "it would bring a new error: " + preview.findings().front().message();
  if (!preview.unseen().empty()) {
    return fmt::format("no package cache that is known here holds {}", fmt::join(preview.unseen(), ", "));
  }
  return preview.mends(finding) ? "" : "it would leave the error";
}

class PackageFix {
 public:
  PackageFix(const Arguments& arguments, const Options& options, const TextOptions& style, Console& console,
             std::vector<ClientRun>& runs)
      : arguments_(arguments), options_(options), style_(style), console_(console), runs_(runs) {}

  void run() {
    // A download or a transaction changes which cures are known, so each attempt starts from a new check.
    for (bool goes_on = true; goes_on;) {
      const Report report = Inspector(options_).check(arguments_.operands);
      if (!report.frozen().empty() && !options_.all_envs) {
        throw Error("frozen", fmt::format("{} is marked as frozen, so its packages are left as they are",
                                          report.frozen().front()));
      }
      goes_on = report.interrupted().empty() && attempt_next_in(report);
    }
  }

 private:
  /// False if there is nothing left to try.
  bool attempt_next_in(const Report& report) {
    for (const Finding& finding : report.findings()) {
      const auto is_planned = [&](const ClientRun& run) { return !run.applied && run.preview.mends(finding); };
      if (finding.severity() != "error" || std::ranges::count(report.frozen(), finding.prefix()) > 0 ||
          left_alone_.contains(finding.prefix()) || std::ranges::any_of(runs_, is_planned))
        continue;
      for (const Cure& cure : finding.cures()) {
        if (!cure.is_transaction() || !tried_.insert(cure.steps().back()).second) continue;
        attempt(cure, finding);
        return true;
      }
    }
    return false;
  }

  /// However it ends, what was moved is put back, and what the client did is told.
  void attempt(const Cure& cure, const Finding& finding) {
    const Step& command = cure.steps().back();
    say(fmt::format("For error[{}]: {}\nAsking {} how it would {}:\n    {}\n", finding.rule(),
                    printable(finding.message()), command.front(), printable(cure.purpose()),
                    printable(shell_command(command))));
    const Interruptible interruptible;
    ClientGuard guard(finding, cure, options_);
    const std::size_t position = runs_.size();
    std::optional<Error> stop;
    try {
      try_out(guard, command, finding);
    } catch (const Error& error) {
      stop = error;
    }
    const ClientOutcome outcome = guard.end();
    if (runs_.size() > position && runs_.back().outcome) conclude(runs_.back(), outcome);
    if (Interruptible::is_interrupted()) {
      console_.tell(has_started_client(runs_) ? "rpathfix: interrupted\n"
                                              : "rpathfix: interrupted; nothing was changed\n");
    } else if (stop) {
      // These stand in the way of every cure.
      if (std::ranges::count(std::array{"changed", "frozen", "half-applied", "locked"}, stop->code()) > 0) throw *stop;
      say(fmt::format("That is of no use, since {}.\n\n", printable(stop->what())));
    }
  }

  /// Throws Error with the reason why the cure is of no use.
  void try_out(ClientGuard& guard, const Step& command, const Finding& finding) {
    const Client client(command, finding.prefix());
    if (!prepare(guard, finding)) return;
    const auto ask = [&](const Step& options, std::string_view failure) {
      stop_if_interrupted();
      ClientResult result = client.ask(options, guard.lock());
      stop_if_interrupted();
      if (result.failure.empty()) return std::move(result.output);
      say(fmt::format("{} {}{}\n{}", command.front(), result.failure,
                      result.complaint.empty() ? ", and gave no reason." : ":", result.complaint));
      throw Error("io", std::string(failure));
    };
    const std::string plan = ask({"--dry-run", "--json"}, "the client could make no plan");
    // Even what another environment holds may be absent from the client's cache.
    ask({"--download-only", "--json", "--yes"}, "its download failed");
    const Preview preview = preview_of(plan, finding);
    if (const std::string objection = objection_to(preview, finding); !objection.empty())
      throw Error("refused", objection);

    say("\n" + to_text(preview, style_));
    runs_.push_back({command, preview});
    if (agreed("Carry out this plan?", finding)) carry_out(guard, runs_.back());
  }

  /// False if the user does not agree.
  bool prepare(ClientGuard& guard, const Finding& finding) {
    const std::vector<std::string> preparations = guard.preparations();
    if (preparations.empty()) return true;
    say("Before the client can work, rpathfix must:\n");
    for (const std::string& clause : preparations) say(fmt::format("    {}\n", printable(clause)));
    say("What the client does not replace is put back afterwards.\n");
    if (!agreed("Do that?", finding)) return false;
    guard.prepare();
    return true;
  }

  static void stop_if_interrupted() {
    if (Interruptible::is_interrupted()) throw Error("cancelled", "it was interrupted");
  }

  /// Whatever the check was limited to, the preview is of everything.
  Preview preview_of(const std::string& plan, const Finding& finding) const {
    Options whole = options_;
    whole.prefix = finding.prefix();
    whole.name.clear();
    whole.all_envs = whole.quick = false;
    whole.ignore.clear();
    whole.progress = [this](const Progress& progress) {
      console_.show(progress);
      return !Interruptible::is_interrupted();
    };
    return Inspector(whole).preview(plan);
  }

  bool agreed(std::string_view question, const Finding& finding) {
    if (arguments_.dry_run) return false;
    if (arguments_.yes || console_.confirm(fmt::format("\n{}", question))) return true;
    left_alone_.insert(finding.prefix());
    return false;
  }

  void carry_out(ClientGuard& guard, ClientRun& run) {
    const std::vector<Step> steps = guard.begin(run.preview);
    // Every program is found before the first one changes anything.
    std::vector<Client> clients;
    clients.reserve(steps.size());
    for (const Step& step : steps) clients.emplace_back(step, run.preview.prefix());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      stop_if_interrupted();
      say(fmt::format("\nRunning:\n    {}\n", printable(shell_command(steps[i]))));
      run.outcome.emplace();
      const std::string failure = clients[i].run(guard.lock(), console_).failure;
      if (failure.empty()) continue;
      say(fmt::format("\n{} {}.\n", steps[i].front(), failure));
      return;
    }
  }

  void conclude(ClientRun& run, const ClientOutcome& outcome) {
    run.outcome = outcome;
    run.applied = outcome.is_as_planned;
    if (!run.applied) left_alone_.insert(run.preview.prefix());
    const std::string text = "\n" + to_text(outcome, style_) + "\n";
    try {
      say(text);
    } catch (const Error&) {
      console_.tell(text);  // The way back must not be lost with standard output.
    }
  }

  /// Nobody should agree to a plan that went to a file.
  void say(const std::string& text) {
    const bool will_ask = !arguments_.yes && !arguments_.dry_run;
    if (arguments_.json() || (will_ask && !console_.prints_to_terminal())) {
      console_.tell(text);
    } else {
      console_.print(text);
    }
  }

  const Arguments& arguments_;
  const Options& options_;
  const TextOptions& style_;
  Console& console_;
  std::vector<ClientRun>& runs_;
  std::set<Step> tried_;
  std::set<std::string> left_alone_;  ///< Prefixes for which the user said no, or the client failed.
};

}  // namespace

bool has_started_client(const std::vector<ClientRun>& runs) {
  return std::ranges::any_of(runs, [](const ClientRun& run) { return run.outcome.has_value(); });
}

std::vector<std::string> lost_packages(const std::vector<ClientRun>& runs) {
  std::vector<std::string> lost;
  for (const ClientRun& run : runs) {
    if (!run.outcome) continue;
    for (const PackageChange& made : run.outcome->changes) {
      const bool is_planned = std::ranges::any_of(run.preview.changes(), [&](const PackageChange& planned) {
        return planned.name() == made.name() && planned.new_version().empty();
      });
      if (made.new_version().empty() && !is_planned) lost.push_back(made.name());
    }
  }
  return lost;
}

void fix_packages(const Arguments& arguments, const Options& options, const TextOptions& style, Console& console,
                  std::vector<ClientRun>& runs) {
  PackageFix(arguments, options, style, console, runs).run();
}

}  // namespace rpathfix::cli
