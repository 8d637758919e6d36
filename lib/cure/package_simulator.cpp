// A change of packages is judged by laying it over the environment in memory, and diagnosing that again. It must end
// the failures that it is meant for. It must also leave everything loading that loads today, so the whole environment
// is diagnosed even when the user asked about one file. Many findings share a cure, so each set of builds is tried
// once.
#include "cure/package_simulator.h"

#include <algorithm>

#include "base/limits.h"
#include "base/lists.h"
#include "fs/overlay_view.h"
#include "scan/survey.h"

namespace rpathfix::cure {
namespace {

std::string builds_in(const package::Transaction& transaction) {
  std::string builds;
  for (const package::LocalPackage& local : transaction.link) builds += local.package.dist() + '\0';
  for (const env::Package& unseen : transaction.unseen) builds += unseen.name + '\0';
  return builds;
}

/// Whether another build than the installed one comes with an error of its own. An error that a cure only uncovers
/// elsewhere is not held against it.
bool brings_error(const diagnose::Diagnosis& before, const diagnose::Diagnosis& after, const Difference& difference) {
  const auto is_of_new_build = [&](const std::string& path) {
    const env::Package* owner = after.env->owner(path);
    const env::Package* former = owner == nullptr ? nullptr : before.env->home_of(path).packages().find(owner->name);
    return owner != nullptr && (former == nullptr || former->dist() != owner->dist());
  };
  return std::ranges::any_of(difference.added, [&](const diagnose::Finding& finding) {
    return finding.severity == scan::Severity::error &&
           (is_of_new_build(finding.path()) || std::ranges::any_of(finding.requesters(), is_of_new_build));
  });
}

Effect effect_of(const std::vector<Difference>& differences, const Ids& requests) {
  if (std::ranges::any_of(differences, &Difference::stops_loading)) return Effect::fails;
  const Difference& asked = differences.front();
  // A pasted error may show what no simulation does.
  Effect effect = has_any(requests, asked.failing_before) ? Effect::cures : Effect::undecided;
  if (asked.uncovers_error) effect = std::max(effect, Effect::uncovers);
  for (const std::string& id : requests) {
    if (!asked.failing.contains(id)) continue;
    effect = std::max(effect, asked.undecided.contains(id)      ? Effect::undecided
                              : asked.out_of_reach.contains(id) ? Effect::needs_repair
                                                                : Effect::fails);
  }
  return effect;
}

}  // namespace

const package::LocalPackages& PackageSimulator::packages_for(const env::Environment& target) {
  std::optional<package::LocalPackages>& packages = targets_[&target].packages;
  if (!packages) {
    std::vector<const env::Environment*> others;
    for (const std::string& prefix : env().neighbours()) {
      if (prefix != target.prefix()) others.push_back(&env().machine().environment(prefix));
    }
    packages.emplace(env().disk(), env().cache(), std::move(others));
  }
  return *packages;
}

const installers::Site& PackageSimulator::site_of(const env::Environment& environment) {
  std::optional<installers::Site>& site = targets_[&environment].site;
  if (!site)
    site.emplace(environment, env().machine().variables(),
                 environment.kind() == env::Kind::conda ? client_damage_of(env(), environment) : ClientDamage::none);
  return *site;
}

const std::vector<env::Requirement>& PackageSimulator::requirements_of(const env::Environment& target) {
  auto& requirements = targets_[&target].requirements;
  // pixi reads none of conda's settings.
  const bool is_pixis = target.client() == env::Client::pixi || target.client() == env::Client::pixi_global;
  if (!requirements)
    requirements = env::all_requirements(target, is_pixis ? Words() : site_of(target).settings()->pins());
  return *requirements;
}

std::vector<scan::ActivatedEnvPtr> PackageSimulator::envs_with(const env::Environment& target) const {
  if (&target == &env().environment()) return {diagnosis_.env};
  return {diagnosis_.env, env().beside(target.prefix())};
}

/// The first is the scope that was asked about.
std::vector<PackageSimulator::Question> PackageSimulator::questions_for(const env::Environment& target) const {
  std::vector<Question> questions = {{diagnosis_.env, diagnosis_.scope}};
  for (const scan::ActivatedEnvPtr& one : envs_with(target)) {
    if (one != diagnosis_.env || !diagnosis_.scope.whole()) questions.push_back({one, {}});
  }
  return questions;
}

/// Symbols always count, as they do for a repair.
const diagnose::Diagnosis& PackageSimulator::before(const env::Environment& target, std::size_t position,
                                                    const Question& question) {
  std::map<std::size_t, diagnose::Diagnosis>& known = targets_[&target].before;
  const scan::ActivatedEnvPtr& one = question.env;
  const bool has_symbols = one->settings().check_symbols;
  if (position == 0 && has_symbols && !diagnosis_.from_paste) return diagnosis_;
  if (!known.contains(position))
    known.emplace(position,
                  diagnose::diagnose(has_symbols ? one : one->with_view(one->disk().view(), true), question.scope));
  return known.at(position);
}

void PackageSimulator::compare(const env::Environment& target, const std::shared_ptr<const fs::FileView>& view,
                               const Comparison& comparison) {
  std::map<std::string, scan::ActivatedEnvPtr> changed;
  const std::vector<Question> questions = questions_for(target);
  for (std::size_t i = 0; i < questions.size(); ++i) {
    scan::ActivatedEnvPtr& env = changed[questions[i].env->prefix()];
    if (!env) env = questions[i].env->with_view(view, true);
    const diagnose::Diagnosis later = diagnose::diagnose(env, questions[i].scope);
    // Where nothing fails afterwards, nothing was made worse, however it was before.
    if (i == 0 || !later.findings.empty()) comparison(before(target, i, questions[i]), later);
  }
}

Effect PackageSimulator::judge(const env::Environment& target, const package::Transaction& transaction,
                               const Ids& requests) {
  std::map<std::string, std::vector<Difference>>& tried = targets_[&target].tried;
  const std::string builds = builds_in(transaction);
  if (!tried.contains(builds)) {
    // A post-link script runs in the middle of a transaction.
    if (diagnosis_.scope.files_alone || count_ == limits::package_trials) return Effect::undecided;
    ++count_;
    std::vector<Difference> differences;
    compare(target, package::lay_over(target, transaction), [&](const auto& earlier, const auto& later) {
      Difference& difference = differences.emplace_back(difference_of(earlier, later, transaction));
      difference.stops_loading |= brings_error(earlier, later, difference);
      difference.added.clear();
    });
    tried.emplace(builds, std::move(differences));
  }
  return effect_of(tried.at(builds), requests);
}

bool PackageSimulator::keeps_loading(const installers::Actions& links) {
  const auto view = std::make_shared<fs::OverlayView>(env().disk().view());
  for (const installers::Action& action : links) {
    const auto& link = std::get<installers::LinkToCopy>(action);
    if (env().disk().resolve_parent(link.set_aside())) return false;
    view->put_link(link.path, link.copy);
  }
  bool keeps = true;
  compare(env().environment(), view,
          [&](const auto& earlier, const auto& later) { keeps &= difference_of(earlier, later, {}).added.empty(); });
  return keeps;
}

const std::vector<std::string>& PackageSimulator::users_of(const env::Environment& target, const std::string& library) {
  auto& users = targets_[&target].users;
  if (!users) {
    users.emplace();
    const auto note_users = [&](const scan::Root& /*root*/, const dyld::Trace& trace) {
      for (const dyld::Search& search : trace.searches) {
        if (trace.loads && search.kind == dyld::Search::Kind::dependency && search.target && search.requester &&
            !search.weak) {
          (*users)[trace.images[*search.target].path].push_back(trace.images[*search.requester].path);
        }
      }
    };
    for (const scan::ActivatedEnvPtr& one :
         diagnosis_.scope.files_alone ? std::vector<scan::ActivatedEnvPtr>() : envs_with(target))
      scan::survey(*one, {}, note_users);
    for (auto& [path, files] : *users) sort_unique(files);
  }
  return (*users)[env().disk().resolve(library).path];
}

}  // namespace rpathfix::cure
