// Environments are not independent: a venv runs on its base, and a file may name a library by its path in another. So
// they take turns on one overlay, each guarding its dependants, until none has a repair left to make.
#include "repair/plan.h"

#include <memory>
#include <utility>

#include "base/digest.h"
#include "base/fail.h"
#include "base/text.h"

namespace rpathfix::repair {
namespace {

journal::Change change_of(const scan::ActivatedEnv& env, const std::string& path, const Planner::File& planned) {
  using Kind = journal::FileState::Kind;
  const Rendered& file = planned.rendered;
  journal::FileState before = journal::state_of(env.disk(), path);
  if ((before.kind != Kind::absent) != planned.existed) fail_as_changed(path);
  return {.path = path,
          .description = text::join(file.descriptions, "; "),
          .before = std::move(before),
          .after = file.content
                       ? journal::FileState{.kind = Kind::file, .sha256 = sha256_hex(*file.content), .mode = file.mode}
                       : journal::FileState{.kind = Kind::link, .target = file.target},
          .content = file.content,
          .owners = owners_of(env.environment(), path),
          .is_edit = file.kind == Step::Kind::edit};
}

std::set<std::string> packages_altered(const Plan::Part& part, const Planner& planner) {
  std::set<std::string> names;
  for (const journal::Change& change : part.changes) {
    // A client would write the same prefix.
    if (planner.files().at(change.path).rendered.kind == Step::Kind::move_prefix) continue;
    for (const env::Owner& owner : part.diagnosis.env->owners(change.path)) {
      const bool restores = change.before.kind == journal::FileState::Kind::absent ||
                            (change.content && change.after.sha256 == owner.file.expected_sha256());
      if (!restores) names.insert(owner.package->name);
    }
  }
  return names;
}

Plan::Part part_of(const diagnose::Diagnosis& diagnosis, const Planner& planner) {
  Plan::Part part{.diagnosis = diagnosis,
                  .roots = planner.guarded_roots().size(),
                  .dependants = planner.guarded_dependants(),
                  .remaining = planner.remaining()};
  for (const auto& [path, file] : planner.files()) {
    journal::Change change = change_of(*diagnosis.env, path, file);
    if (change.before != change.after) part.changes.push_back(std::move(change));
  }
  for (const auto& [key, risk] : planner.risks()) part.risks.insert(risk);
  part.altered_packages = packages_altered(part, planner);
  const env::Environment& environment = diagnosis.env->environment();
  if (const std::optional<std::string> frozen = part.changes.empty() ? std::nullopt : environment.frozen()) {
    fail(errc::frozen, "{} is frozen, and must not be changed{}{}", environment.prefix(), frozen->empty() ? "" : ": ",
         *frozen);
  }
  return part;
}

/// Gives each planner a turn on `view`, which gains their changes. False if none made any.
bool take_turns(std::vector<Planner>& planners, std::shared_ptr<const fs::FileView>& view, bool unsafe,
                DependantEnvs& dependants) {
  bool has_changed = false;
  std::set<std::string> affected;
  for (Planner& planner : planners) {
    if (planner.remaining().findings.empty()) continue;
    planner.move_to(view);
    const bool is_passed_over = planners.size() > 1 && planner.remaining().env->environment().frozen();
    if (is_passed_over || !planner.repair(unsafe)) continue;
    has_changed = true;
    view = planner.remaining().env->disk().view();
    dependants.forget(planner.remaining().env->prefix());
    affected.insert(planner.guarded_dependants().begin(), planner.guarded_dependants().end());
  }
  // No harm was done to a dependant that had no finding, but it may have a warning now.
  for (Planner& planner : planners) {
    if (affected.contains(planner.remaining().env->prefix())) planner.move_to(view);
  }
  return has_changed;
}

}  // namespace

DependantEnvs dependants_of_run(const std::vector<diagnose::Diagnosis>& diagnoses) {
  std::vector<std::string> prefixes;
  for (const diagnose::Diagnosis& diagnosis : diagnoses) {
    if (!diagnosis.env->loose()) prefixes.push_back(diagnosis.env->prefix());
  }
  return DependantEnvs(std::move(prefixes));
}

Plan plan_for(const std::vector<diagnose::Diagnosis>& diagnoses, const Request& request, DependantEnvs& dependants) {
  Plan plan{.request = request};
  if (diagnoses.empty()) return plan;
  std::vector<Planner> planners;
  planners.reserve(diagnoses.size());
  for (const diagnose::Diagnosis& diagnosis : diagnoses) {
    Planner& planner = planners.emplace_back(diagnosis, &dependants);
    if (request.only) planner.keep_to(*request.only);
  }

  std::shared_ptr<const fs::FileView> view = diagnoses.front().env->disk().view();
  const auto settle = [&](bool with_unsafe) {
    while (take_turns(planners, view, with_unsafe, dependants) && planners.size() > 1) {
    }
  };
  // A safe repair in one environment may spare another an unsafe one.
  if (request.unsafe && planners.size() > 1) settle(false);
  settle(request.unsafe);

  for (std::size_t i = 0; i < diagnoses.size(); ++i) plan.parts.push_back(part_of(diagnoses[i], planners[i]));
  return plan;
}

std::vector<std::string> owners_of(const env::Environment& environment, const std::string& path) {
  std::vector<std::string> owners;
  for (const env::Owner& owner : environment.packages().owners(path)) owners.push_back(owner.package->dist());
  return owners;
}

}  // namespace rpathfix::repair
