// A pasted error is evidence. Where its files are here, its process is simulated until it fails as the text did, and
// the findings that account for it are kept. Where they are not, or where files cannot decide the matter, the text is
// taken at its word. Only when nothing brings the failure back is it said to be gone.
#include "explain/explanation.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "diagnose/text/path_shapes.h"
#include "diagnose/text/refused_file.h"
#include "dyld/profile.h"
#include "dyld/search/shared_cache.h"
#include "explain/collector.h"
#include "explain/crash_hints.h"
#include "explain/distinct_errors.h"
#include "explain/fix_arguments.h"
#include "explain/namesakes.h"
#include "explain/system_shadow.h"
#include "scan/providers/providers.h"
#include "scan/simulator.h"

namespace rpathfix::explain {
namespace {

using paste::LoaderError;

/// The errors of one environment that need the same assumptions.
struct ErrorGroup {
  ActivatedEnvPtr env;
  std::vector<PlacedError> errors;
};

class Explainer {
 public:
  /// `informed` is `plain` with what the errors report missing.
  Explainer(const scan::EnvSelector& plain, const scan::EnvSelector& informed, const paste::Paste& paste)
      : plain_(plain),
        informed_(informed),
        machine_(informed.machine()),
        paste_(paste),
        locator_(informed, paste),
        found_(informed, locator_, paste, plain.active_prefix()) {}

  Explanation run() && {
    std::vector<LoaderError> unplaced;
    for (const LoaderError& pasted : distinct_errors(paste_)) {
      LoaderError error = locator_.with_paths_on_disk(pasted);
      if (const std::optional<LocatedError> located = locator_.locate(error)) {
        place(std::move(error), *located);
      } else {
        unplaced.push_back(std::move(error));
      }
    }
    for (const LoaderError& error : unplaced) look_for(error);
    for (const auto& [key, group] : groups_) explain_group(group);
    for (auto& [prefix, whole] : wholes_) add_whole(std::move(whole));
    Explanation result = std::move(found_).take();
    follow_crash_hints(paste_, locator_, result);
    if (paste_.errors_left_out)
      result.notes.push_back(fmt::format("Only the first {} errors were read.", paste_.errors.size()));
    return result;
  }

 private:
  /// A check of a whole environment, and the errors that it accounts for.
  struct Whole {
    Diagnosis diagnosis;
    std::vector<LoaderError> errors;
  };

  bool accounts_for(const Diagnosis& diagnosis, const LoaderError& error) const {
    return std::ranges::any_of(diagnosis.findings,
                               [&](const Finding& finding) { return found_.accounts_for(finding, error); });
  }

  void place(LoaderError error, const LocatedError& located) {
    Reproduction reproduction = reproduce(paste_, error, located);
    if (const std::string shadow = system_shadow_in(*located.env, error); !shadow.empty())
      reproduction.assumed = variable_that_shadows(*located.env, shadow);
    // A library failed under a program that the text does not name. Any program of the environment may be the one.
    const bool is_unsure = reproduction.root.kind != Root::Kind::program && error.dlopen.empty() &&
                           reproduction.assumed == Assumptions() && reproduction.root.opened_first.empty();
    if (is_unsure && is_in_whole(located.env, error, Match::exact)) return;
    ErrorGroup& group = groups_[{located.env->prefix(), reproduction.assumed}];
    group.env = located.env;
    group.errors.push_back({std::move(error), std::move(reproduction)});
  }

  /// Whether a check of the whole environment meets the error. If so, its findings will be among the results.
  bool is_in_whole(const ActivatedEnvPtr& env, const LoaderError& error, Match least = Match::subject) {
    if (env->loose()) return false;
    const auto [place, is_new] = wholes_.try_emplace(env->prefix());
    Whole& whole = place->second;
    if (is_new) whole.diagnosis = diagnose::diagnose(env, {});
    const bool is_met = std::ranges::any_of(whole.diagnosis.findings, [&](const Finding& finding) {
      return finding.severity == Severity::error && match_of(machine_.disk(), error, finding.faults) >= least;
    });
    if (is_met) whole.errors.push_back(error);
    return is_met;
  }

  void add_whole(Whole whole) {
    if (whole.errors.empty()) return;
    found_.keep_relevant(whole.diagnosis, whole.errors, true);
    found_.add(std::move(whole.diagnosis), whole.errors.front().referenced_from);
  }

  bool place_at_shadow(const LoaderError& error) {
    const ActivatedEnvPtr likely = locator_.likely_env();
    const std::string shadow = system_shadow_in(likely ? *likely : *locator_.env_for("/"), error);
    if (shadow.empty()) return false;
    const ActivatedEnvPtr env = likely ? likely : locator_.env_for(shadow);
    place(error, {env, scan::opened_root(*env, env->disk().resolve(shadow).path)});
    return true;
  }

  /// The text may name a temporary copy, or a file that has moved. One that fails in the same way takes its place.
  bool place_at_namesake(const LoaderError& error) {
    const std::string& named = error.dlopen.empty() ? error.referenced_from : error.dlopen;
    if (named.empty() || named == diagnose::library_in(error) || dyld::is_system_path(named)) return false;
    for (const std::string& file : namesakes_of(informed_, locator_, named)) {
      LoaderError moved = error;
      for (std::string* path : {&moved.dlopen, &moved.referenced_from}) {
        if (*path == named) *path = file;
      }
      const std::optional<LocatedError> located = locator_.locate(moved);
      if (!located) continue;
      const scan::Simulator simulator(located->env->machine(), located->env->settings());
      if (match_of(machine_.disk(), moved, scan::faults_of(simulator.run(located->root).trace())) == Match::none)
        continue;
      found_.note(fmt::format("The text names {}. This is about {}, which fails in the same way.", named, file));
      place(std::move(moved), *located);
      return true;
    }
    return false;
  }

  /// For an error whose own files are not here. Its library may still be.
  void look_for(const LoaderError& error) {
    if (place_at_shadow(error) || place_at_namesake(error)) return;
    const ActivatedEnvPtr env =
        diagnose::lies_in_package_cache(error.referenced_from) ? nullptr : locator_.env_to_search(error);
    const std::string library = diagnose::library_in(error);
    const bool says_what = !library.empty() || !error.symbol.empty() || diagnose::refusal_in(error).outcome ||
                           diagnose::had_no_rpaths(error);
    if (env && says_what && is_in_whole(env, error)) return;
    if (!env || plain_.named_prefix().empty() || !library.starts_with("@rpath/") ||
        diagnose::refusal_in(error).outcome) {
      if (!found_.add_from_text(error)) {
        found_.note(
            "The files in the error are not on this disk, so this is only what the text says. For the root cause, "
            "give the same text to `rpathfix explain` where it happened.");
      }
      return;
    }
    const std::vector<std::string> copies = scan::same_name_libraries(*env, {.load_path = library});
    if (copies.empty()) {
      Root root = scan::opened_root(*env, library);
      root.seen_to_fail = true;
      place(error, {env, root});
    } else if (is_loaded_by_any(wholes_.at(env->prefix()).diagnosis, library)) {
      found_.note_that_it_loads(*env, copies.front());
    } else {
      found_.add_unreached(*env, error, copies.front());
    }
  }

  static bool is_loaded_by_any(const Diagnosis& diagnosis, const std::string& library) {
    bool is_loaded = false;
    scan::survey(*diagnosis.env, {}, [&](const Root& /*root*/, const dyld::Trace& trace) {
      is_loaded |= std::ranges::count(trace.searches, library, &dyld::Search::load_path) > 0;
    });
    return is_loaded;
  }

  void explain_group(const ErrorGroup& group) {
    scan::Scope scope;
    dyld::Reported reported = group.env->settings().reported;
    for (const auto& [error, reproduction] : group.errors) {
      scope.roots.push_back(reproduction.root);
      reported.add(reproduction.reported);
      // A cure for one of its files would only lead to the next.
      if (reproduction.root.host_is_app && dyld::is_cured_by_edit(diagnose::refusal_in(error).outcome))
        scope.paths.push_back(env::parcel_of(machine_.disk(), reproduction.root.path).folder);
    }
    std::erase(scope.paths, "");
    Diagnosis diagnosis =
        diagnose::diagnose(assuming(*group.env, group.errors.front().reproduction.assumed, reported), scope);

    std::vector<PlacedError> met;
    std::vector<LoaderError> errors;
    std::vector<Finding> unsimulated;
    bool all_settled = true;
    for (const PlacedError& placed : group.errors) {
      errors.push_back(placed.error);
      if (!accounts_for(diagnosis, placed.error)) {
        all_settled &= settle_unmet(group.env, placed, diagnosis, unsimulated);
        continue;
      }
      met.push_back(placed);
      if (!placed.reproduction.remark.empty()) found_.note(placed.reproduction.remark);
    }
    found_.keep_relevant(diagnosis, errors, all_settled);
    std::ranges::move(unsimulated, std::inserter(diagnosis.findings, diagnosis.findings.begin()));
    if (group.env->may_be_repaired()) diagnosis.fix_arguments = fix_arguments_for(*plain_.at(group.env->prefix()), met);
    found_.add(std::move(diagnosis), group.errors.front().reproduction.root.path);
  }

  /// For an error that no simulation meets. False if that shows it to be gone.
  bool settle_unmet(const ActivatedEnvPtr& env, const PlacedError& placed, const Diagnosis& diagnosis,
                    std::vector<Finding>& unsimulated) {
    const LoaderError& error = placed.error;
    const std::string& root = placed.reproduction.root.path;
    if (const std::string shadow = system_shadow_in(*env, error); !shadow.empty()) {
      Finding finding = finding_of_shadow(*env, error, shadow, root);
      if (!found_.is_ignored(finding)) unsimulated.push_back(std::move(finding));
      return true;
    }
    if (files_cannot_tell(*env, error)) {
      if (!found_.add_from_text(error))
        found_.note(
            "The files are here, but they cannot show whether this still happens, so this is what the text says.");
      return true;
    }
    if (diagnosis.ignored > 0) return false;
    const auto fails_too = [&](const Finding& finding) {
      return finding.severity == Severity::error && std::ranges::count(finding.affected, root) > 0;
    };
    if (std::ranges::any_of(diagnosis.findings, fails_too)) {
      found_.note(fmt::format("{} now fails in another way than the text says.", path::shortened(root, env->prefix())));
    } else if ((!diagnose::library_in(error).empty() || !error.symbol.empty()) && is_in_whole(env, error)) {
      found_.note(fmt::format("{} has changed since, and other files fail in the same way.",
                              path::shortened(root, env->prefix())));
    } else {
      found_.note_that_it_loads(*env, root);
      if (!placed.reproduction.remark.empty()) found_.note(placed.reproduction.remark);
    }
    return false;
  }

  static bool files_cannot_tell(const ActivatedEnv& env, const LoaderError& error) {
    if (diagnose::refusal_in(error).is_beyond_files()) return true;
    if (error.kind != LoaderError::Kind::symbol_not_found) return false;
    const bool is_systems_own = dyld::is_system_path(error.referenced_from) &&
                                !(diagnose::names_provider(error) && !dyld::is_system_path(error.expected_in));
    return error.symbol.empty() || is_systems_own || !env.settings().check_symbols;
  }

  const scan::EnvSelector& plain_;
  const scan::EnvSelector& informed_;
  const scan::Machine& machine_;
  const paste::Paste& paste_;
  ErrorLocator locator_;
  Collector found_;
  std::map<std::pair<std::string, Assumptions>, ErrorGroup> groups_;
  std::map<std::string, Whole> wholes_;  ///< By prefix.
};

/// A simulation gives the system the benefit of the doubt, which these errors have removed.
scan::Setup informed_setup(scan::Setup setup, const paste::Paste& paste) {
  dyld::Reported& reported = setup.dyld.reported;
  for (const LoaderError& error : paste.errors) {
    if (!error.symbol.empty() && !diagnose::names_provider(error)) reported.missing.insert(error.symbol);
    if (dyld::is_system_path(error.expected_in)) reported.lacking.emplace(error.symbol, path::leaf(error.expected_in));
    if (!error.library.empty() && !diagnose::refusal_in(error).outcome) reported.missing.insert(error.library);
  }
  return setup;
}

}  // namespace

Explanation explain(const scan::EnvSelector& envs, const paste::Paste& pasted) {
  const paste::Paste paste = with_home(pasted, value_of(envs.machine().variables(), "HOME"));
  const scan::EnvSelector informed(envs.machine().with_setup(informed_setup(envs.machine().setup(), paste)),
                                   envs.named_prefix());
  Explanation explanation = Explainer(envs, informed, paste).run();
  for (Diagnosis& diagnosis : explanation.diagnoses) diagnosis.from_paste = true;
  for (TextFinding& found : explanation.text_only) sort_unique(found.finding.affected);
  std::ranges::stable_sort(explanation.text_only, std::greater(),
                           [](const TextFinding& found) { return found.finding.severity; });
  return explanation;
}

std::optional<Version> earlier_release_in(const paste::Paste& paste, const dyld::Settings& settings) {
  if (settings.ask_this_mac || !paste.macos.newest || settings.macos <= *paste.macos.newest) return std::nullopt;
  return std::max(*paste.macos.newest, dyld::Profile::releases().front());
}

}  // namespace rpathfix::explain
