// A cure that the disk or the records speak for is tried first if it is all that is needed, since that takes no search.
// Otherwise the channels are searched for all the errors at once, so that there is one plan and one question. What the
// search cannot mend is left to the guesses. Whatever the source, a plan is carried out only after its preview.
#include "package_fix.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "client.h"
#include "client_catalog.h"
#include "rpathfix/rpathfix.h"
#include "signals.h"

namespace rpathfix::cli {
namespace {

using Step = std::vector<std::string>;

/// One cure to try. `search` is the one that found it, or null.
struct Candidate {
  Finding finding;
  Cure cure;
  const BuildSearch* search = nullptr;
};

/// The download alone may have made another error of it, as when it has revived links into the cache.
bool mends_what_it_became(const Preview& preview, const Finding& finding, const Inspector& inspector) {
  const Report report = inspector.check();
  const auto is_mended = [&](const Finding& now) { return now.rule() == finding.rule() && preview.mends(now); };
  return std::ranges::count(report.findings(), finding.message(), &Finding::message) == 0 &&
         std::ranges::any_of(report.findings(), is_mended);
}

/// A repair of files may have to follow, so a search's plan is held to its builds, and not to ending the error.
bool does_its_job(const Preview& preview, const Candidate& candidate, const Inspector& inspector) {
  if (candidate.search == nullptr)
    return preview.mends(candidate.finding) || mends_what_it_became(preview, candidate.finding, inspector);
  return std::ranges::all_of(candidate.search->changes(), [&](const PackageChange& found) {
    return std::ranges::any_of(preview.changes(), [&](const PackageChange& planned) {
      return planned.name() == found.name() && planned.new_version() == found.new_version() &&
             planned.new_build() == found.new_build();
    });
  });
}

/// Why a plan is not to be carried out, as a clause; "" if it may be.
std::string objection_to(const Preview& preview, const Candidate& candidate, const Inspector& inspector) {
  for (const PackageChange& change : preview.changes()) {
    if (change.requested() && change.new_version().empty())
      return fmt::format("it would remove {}, which you asked for", change.name());
  }
  if (preview.changes().empty()) return "it would change nothing";
  if (preview.broken()) return "it would bring a new error: " + preview.findings().front().message();
  if (!preview.unseen().empty()) {
    return fmt::format("no package cache that is known here holds {}", fmt::join(preview.unseen(), ", "));
  }
  return does_its_job(preview, candidate, inspector) ? "" : "it would leave the error";
}

class PackageFix {
 public:
  PackageFix(const Arguments& arguments, const Options& options, const TextOptions& style, Console& console,
             FixLog& done)
      : arguments_(arguments), options_(options), style_(style), console_(console), done_(done) {}

  void run() {
    // A download or a transaction changes which cures are known, so each attempt starts from a new check.
    for (bool goes_on = true; goes_on;) {
      const Report report = Inspector(options_).check(arguments_.operands);
      if (!report.frozen().empty() && !options_.all_envs && report.envs().size() < 2) {
        throw Error("frozen", fmt::format("{} is marked as frozen, so its packages are left as they are",
                                          report.frozen().front()));
      }
      goes_on = report.interrupted().empty() && attempt_next_in(report);
    }
  }

 private:
  /// False if there is nothing left to try.
  bool attempt_next_in(const Report& report) {
    std::map<std::string, std::vector<Finding>> by_prefix;
    for (const Finding& finding : report.findings()) {
      const auto is_planned = [&](const ClientRun& run) { return !run.applied && run.preview.mends(finding); };
      // A file that a safe repair mends is no reason to look for other builds.
      const bool is_for_repair = finding.fix() == "safe" && finding.cures().front().is_repair() &&
                                 finding.cures().front().basis() == "simulated" &&
                                 std::ranges::none_of(finding.cures(), &Cure::is_transaction);
      if (finding.severity() == "error" && !finding.environment().empty() && finding.archive().empty() &&
          !is_for_repair && std::ranges::count(report.frozen(), finding.prefix()) == 0 &&
          !left_alone_.contains(finding.prefix()) && std::ranges::none_of(done_.runs, is_planned))
        by_prefix[finding.prefix()].push_back(finding);
    }
    return std::ranges::any_of(by_prefix, [&](const auto& one) {
      const std::vector<Finding>& errors = one.second;
      return (errors.size() == 1 && attempt_known_cure(errors, false)) || attempt_search(errors) ||
             attempt_known_cure(errors, true);
    });
  }

  bool attempt_known_cure(const std::vector<Finding>& errors, bool with_guesses) {
    for (const Finding& finding : errors) {
      for (const Cure& cure : finding.cures()) {
        const bool is_next = cure.is_transaction() && (with_guesses || cure.basis() != "likely");
        if (is_next && asked_.insert(cure.steps().back()).second) return attempt({finding, cure});
      }
    }
    return false;
  }

  /// Once for each set of errors, since a transaction may leave some or uncover others.
  bool attempt_search(const std::vector<Finding>& errors) {
    const std::string& prefix = errors.front().prefix();
    Step key = {prefix};
    for (const Finding& finding : errors) key.push_back(finding.message());
    if (!asked_.insert(key).second) return false;
    const std::optional<BuildSearch> search = searched(errors);
    if (!search) return false;
    done_.tried.searches.push_back(*search);
    if (search->installs().empty()) return false;
    const std::size_t position = done_.runs.size();
    attempt({errors.front(), search->cures().front(), &*search});
    if (done_.runs.size() > position && !done_.runs.back().applied) left_alone_.insert(prefix);
    return true;
  }

  /// Nothing if it was interrupted.
  std::optional<BuildSearch> searched(const std::vector<Finding>& errors) {
    const Interruptible interruptible;
    bool has_spoken = false;
    const auto report = [&](const std::string& line) {
      if (!std::exchange(has_spoken, true))
        say(fmt::format("Searching for builds that fit {}:\n", printable(errors.front().prefix())));
      say(line);
    };
    try {
      const ScratchFolder scratch;
      BuildSearch search = Inspector(whole_options(errors.front()))
                               .search(errors, catalog_.for_prefix(errors.front().prefix(), scratch, report));
      if (has_spoken) say("\n");
      return search;
    } catch (const Error&) {
      if (!Interruptible::is_interrupted()) throw;
      tell_of_interruption();
      return std::nullopt;
    }
  }

  void tell_of_interruption() {
    console_.tell(done_.has_changed() ? "rpathfix: interrupted\n" : "rpathfix: interrupted; nothing was changed\n");
  }

  /// However it ends, what was moved is put back, and what the client did is told.
  bool attempt(const Candidate& candidate) {
    const auto& [finding, cure, search] = candidate;
    const std::vector<Step> commands = search != nullptr ? search->installs() : std::vector<Step>{cure.steps().back()};
    if (search == nullptr) say(fmt::format("For error[{}]: {}\n", finding.rule(), printable(finding.message())));
    say(fmt::format("Asking {} how it would {}:\n", program_in(commands.front()), printable(cure.purpose())));
    for (const Step& command : commands) say(fmt::format("    {}\n", printable(shell_command(command))));
    const Interruptible interruptible;
    ClientGuard guard(finding, cure, options_);
    const std::size_t position = done_.runs.size();
    std::optional<Error> stop;
    try {
      try_out(guard, commands, candidate);
    } catch (const Error& error) {
      stop = error;
    }
    const ClientOutcome outcome = guard.end();
    if (done_.runs.size() > position && done_.runs.back().outcome) conclude(done_.runs.back(), outcome);
    if (Interruptible::is_interrupted()) {
      tell_of_interruption();
    } else if (stop) {
      // These stand in the way of every cure.
      if (std::ranges::count(std::array{"changed", "frozen", "half-applied", "locked"}, stop->code()) > 0) throw *stop;
      say(fmt::format("That is of no use, since {}.\n\n", printable(stop->what())));
      if (stop->code() == "refused") done_.tried.failed_cures.push_back(cure);
    }
    return true;
  }

  /// Throws Error with the reason why the cure is of no use.
  void try_out(ClientGuard& guard, const std::vector<Step>& commands, const Candidate& candidate) {
    const Finding& finding = candidate.finding;
    std::vector<Client> clients;
    clients.reserve(commands.size());
    for (const Step& command : commands) clients.emplace_back(command, finding.prefix());
    if (!prepare(guard, finding)) return;
    const auto ask = [&](const Client& client, const Step& options, std::string_view failure) {
      stop_if_interrupted();
      ClientResult result = client.ask(options, guard.lock());
      stop_if_interrupted();
      if (result.failure.empty()) return std::move(result.output);
      say(fmt::format("{} {}{}\n{}", client.name(), result.failure,
                      result.complaint.empty() ? ", and gave no reason." : ":", result.complaint));
      throw Error("io", std::string(failure));
    };
    std::vector<std::string> plans;
    for (const Client& client : clients) {
      plans.push_back(ask(client, {"--dry-run", "--json"}, "the client could make no plan"));
      // Even what another environment holds may be absent from the client's cache.
      ask(client, {"--download-only", "--json", "--yes"}, "its download failed");
    }
    const Inspector inspector(whole_options(finding));
    const Preview preview =
        candidate.search != nullptr ? inspector.preview(*candidate.search, plans) : inspector.preview(plans.front());
    if (const std::string objection = objection_to(preview, candidate, inspector); !objection.empty())
      throw Error("refused", objection);

    say("\n" + to_text(preview, style_));
    done_.runs.push_back({commands.front(), preview});
    if (agreed("Carry out this plan?", finding)) carry_out(guard, done_.runs.back());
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

  /// Whatever the check was limited to, a search and a preview are of everything.
  Options whole_options(const Finding& finding) const {
    Options whole = options_;
    whole.prefix = finding.prefix();
    whole.name.clear();
    whole.prefixes = whole.names = {};
    whole.all_envs = whole.quick = false;
    whole.ignore.clear();
    whole.progress = [this](const Progress& progress) {
      console_.show(progress);
      return !Interruptible::is_interrupted();
    };
    return whole;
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
      say(fmt::format("\n{} {}.\n", clients[i].name(), failure));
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
  FixLog& done_;
  ClientCatalog catalog_{arguments_, console_};
  std::set<Step> asked_;              ///< The commands that were tried, and the errors that were searched for.
  std::set<std::string> left_alone_;  ///< Prefixes for which the user said no, or the client failed.
};

}  // namespace

bool FixLog::has_started_client() const {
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
                  FixLog& done, const std::function<bool()>& repair_files) {
  PackageFix fix(arguments, options, style, console, done);
  fix.run();
  while (repair_files()) fix.run();
}

}  // namespace rpathfix::cli
