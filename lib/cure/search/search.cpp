// The findings are taken one by one, each from the builds that the last has left, and all the builds make one
// transaction. One for which nothing fits does not hold up the rest. Wheels come last, and only when no conda package
// is to change, since their commands are printed and must be right for the environment as it stands.
#include "cure/search/search.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "cure/client_damage.h"
#include "cure/exact_steps.h"
#include "cure/resolver.h"
#include "cure/search/wheel_search.h"
#include "diagnose/investigation.h"
#include "diagnose/names.h"
#include "package/library_table.h"

namespace rpathfix::cure {
namespace {

/// That of the programs which the user runs. A setting or most of the records may be what is wrong.
std::string subdir_to_search(const scan::ActivatedEnv& env, const installers::Site& site) {
  if (const macho::Slice* python = env.machine().slice(env.host(), env.settings().arch))
    return diagnose::subdir_for(python->arch);
  std::ptrdiff_t lead = 0;
  for (const Package* package : env.environment().packages().all()) {
    const int weight =
        !is_conda_package(package) ? 0
        : std::ranges::none_of(env.environment().packages().all(),
                               [&](const Package* other) { return !other->spec_for(package->name).empty(); })
            ? 3
            : 1;
    lead += package->subdir == "osx-64" ? weight : package->subdir == "osx-arm64" ? -weight : 0;
  }
  if (lead == 0 && site.settings()->subdir().starts_with("osx-")) return site.settings()->subdir();
  return lead > 0 ? "osx-64" : "osx-arm64";
}

std::string changes_in_words(const std::vector<env::BuildChange>& changes) {
  Words installed;
  Words removed;
  for (const env::BuildChange& change : changes) {
    if (change.after) installed.push_back(change.name() + " " + change.after->version);
    if (!change.after) removed.push_back(change.name());
  }
  return "install " + text::listed(installed) + (removed.empty() ? "" : ", and remove " + text::listed(removed));
}

class Searcher {
 public:
  Searcher(const scan::ActivatedEnv& env, const Catalog& catalog)
      : env_(env.with_view(env.disk().view(), true)),
        is_conda_(home().kind() == env::Kind::conda),
        site_(home(), env_->machine().variables(), is_conda_ ? client_damage_of(*env_, home()) : ClientDamage::none),
        shelf_(env_, site_, catalog, subdir_to_search(*env_, site_)),
        declarations_(home(), is_pixis() ? Words() : site_.settings()->pins()),
        today_(diagnose::diagnose(env_, {})),
        solution_{{}, today_} {}

  Search run(const std::vector<Ids>& findings) && {
    std::vector<Ids> left = mend_in_order(findings);
    if (!left.empty() && !mended_.empty()) left = mend_these_first(left, findings);
    if (!solution_.selection.builds.empty()) add_cure(solution_, mended_);
    for (const Ids& requests : left) {
      if (!result_.installs.empty() || !mend_wheel(requests)) result_.unmended.insert(requests.begin(), requests.end());
    }
    if (!result_.unmended.empty()) tell_why();
    result_.listings = shelf_.listings();
    result_.downloads = shelf_.downloads();
    result_.bytes = shelf_.bytes();
    return std::move(result_);
  }

 private:
  const env::Environment& home() const { return env_->environment(); }
  bool is_pixis() const { return site_.client() == env::Client::pixi || site_.client() == env::Client::pixi_global; }

  /// Null if today's check does not have it, as when only a paste has shown it.
  const diagnose::Finding* finding_with(const Ids& requests) const {
    const auto found = std::ranges::find_if(today_.findings, [&](const diagnose::Finding& finding) {
      return has_any(request_ids_of(*env_, finding), requests);
    });
    return found == today_.findings.end() ? nullptr : &*found;
  }

  /// A path from the wheel's own folder, or into one that it was built in, leads to no conda package.
  bool is_wheels_alone(const diagnose::Finding& finding) const {
    return wheel_to_replace(*env_, finding) != nullptr && finding.evidence.library.starts_with("@loader_path");
  }

  /// Returns those that are left.
  std::vector<Ids> mend_in_order(const std::vector<Ids>& findings) {
    std::vector<Ids> left;
    for (const Ids& requests : findings) {
      if (!mend_with_builds(requests)) left.push_back(requests);
    }
    return left;
  }

  /// The builds for an earlier finding may have led away from all that would mend these.
  std::vector<Ids> mend_these_first(const std::vector<Ids>& left, std::vector<Ids> findings) {
    Solution solution = std::exchange(solution_, {{}, today_});
    Ids mended = std::exchange(mended_, {});
    std::ranges::stable_partition(findings,
                                  [&](const Ids& requests) { return std::ranges::count(left, requests) > 0; });
    if (std::vector<Ids> now_left = mend_in_order(findings); now_left.size() < left.size()) return now_left;
    solution_ = std::move(solution);
    mended_ = std::move(mended);
    return left;
  }

  bool mend_with_builds(const Ids& requests) {
    const diagnose::Finding* finding = finding_with(requests);
    // After a guess, nothing more can be simulated.
    if (!is_conda_ || finding == nullptr || !solution_.diagnosis || is_wheels_alone(*finding)) return false;
    diagnose::Finding investigated = *finding;
    diagnose::investigate(*env_, investigated);
    if (!is_about_packages(investigated)) return false;
    const Goal goal(*solution_.diagnosis, requests);
    if (!goal.open_in(*solution_.diagnosis).empty()) {
      const std::size_t known = log_.attempts.size();
      std::optional<Solution> next =
          search_builds(goal, solution_.selection, *solution_.diagnosis, declarations_, shelf_, log_);
      if (!next) return false;
      next->needs_repair |= solution_.needs_repair;
      solution_ = std::move(*next);
      log_.attempts.resize(known);
    }
    mended_.insert(requests.begin(), requests.end());
    return true;
  }

  bool mend_wheel(const Ids& requests) {
    const diagnose::Finding* finding = finding_with(requests);
    const Package* wheel =
        finding == nullptr || !is_about_packages(*finding) ? nullptr : wheel_to_replace(*env_, *finding);
    if (wheel == nullptr) return false;
    const Goal goal(today_, requests);
    if (const std::optional<Package> release = search_releases(goal, *wheel, shelf_, log_)) {
      add({fmt::format("install {} {}", release->name, release->version),
           {installers::Refetch{.packages = {*release}}},
           Basis::simulated},
          requests);
      return true;
    }
    const std::string name = package::conda_name_of(wheel->name);
    if (!is_conda_ || declarations_.installed(name) != nullptr) return false;
    const std::optional<Solution> solution =
        search_builds(goal, {.uninstalled_wheel = wheel}, today_, declarations_, shelf_, log_,
                      Suspect{name, Suspect::Move::ask_anew, 0, "python"});
    if (solution) add_cure(*solution, requests);
    return solution.has_value();
  }

  void add_cure(const Solution& solution, const Ids& requests) {
    const std::vector<env::BuildChange> changes = declarations_.changes_in(solution.selection);
    Cure cure{.purpose = changes_in_words(changes), .basis = solution.diagnosis ? Basis::simulated : Basis::likely};
    installers::Install asked = {.subdir = site_.settings()->subdir() == shelf_.subdir() ? "" : shelf_.subdir()};
    for (const env::BuildChange& change : changes) {
      if (!change.after) continue;
      Spec& spec = asked.specs.emplace_back(Spec::exactly(*change.after));
      // Nothing but the place tells the two apart.
      spec.is_bound = change.before && change.before->dist() == change.after->dist() && !change.is_reinstall();
      if (spec.is_bound) spec.subdir = change.after->subdir;
    }
    // pixi solves by itself, and drops what nothing requires.
    cure.actions = is_pixis() ? installers::Actions{asked} : actions_to_make(*shelf_.env(), changes, asked, site_);
    if (const Package* wheel = solution.selection.uninstalled_wheel) {
      cure.purpose += ", in place of pip's";
      cure.actions.emplace(cure.actions.begin(), installers::UninstallWheel{*wheel});
    } else if (!is_pixis() && solution.diagnosis) {
      make_transaction(cure, changes);
    }
    if (solution.needs_repair) cure.purpose += ", and then lead the search to its library with `rpathfix fix`";
    add(std::move(cure), requests);
  }

  void make_transaction(Cure& cure, std::vector<env::BuildChange> changes) {
    for (const installers::Action& action : cure.actions) {
      if (std::holds_alternative<installers::Install>(action))
        append(result_.installs, installers::spell(site_, {action}).steps);
    }
    result_.changes = std::move(changes);
    if (python_cannot_start(env_->machine(), home()) && installers::needs_python(site_))
      cure.actions.emplace(cure.actions.begin(), installers::Prepare{.stands_in_for_python = true});
  }

  void add(Cure cure, const Ids& requests) {
    cure.spelling = installers::spell(site_, cure.actions);
    cure.spelling.is_transaction = !result_.installs.empty();
    cure.client_damage = site_.damage();
    if (!cure.spelling.steps.empty()) result_.found.push_back({std::move(cure), requests});
  }

  void tell_why() {
    result_.attempts = std::move(log_.attempts);
    result_.notes = shelf_.complaints();
    for (const std::string& pin : log_.pins)
      result_.notes.push_back(fmt::format("The pin {} kept other builds from being tried.", pin));
    if (shelf_.is_spent()) {
      result_.notes.push_back(
          fmt::format("The search has used its budget, with {}. Raise it with --max-downloads and --max-megabytes.",
                      text::count(shelf_.downloads(), "download")));
    } else if (log_.gave_up) {
      result_.notes.emplace_back("The search stopped before it had tried every build.");
    }
  }

  scan::ActivatedEnvPtr env_;
  bool is_conda_;
  installers::Site site_;
  Shelf shelf_;
  Declarations declarations_;
  diagnose::Diagnosis today_;
  Solution solution_;
  Ids mended_;
  SearchLog log_;
  Search result_;
};

}  // namespace

Search search(const scan::ActivatedEnv& env, const std::vector<Ids>& findings, const Catalog& catalog) {
  return Searcher(env, catalog).run(findings);
}

}  // namespace rpathfix::cure
