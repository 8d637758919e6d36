#include "api/plan.h"

#include <utility>

#include "api/access.h"
#include "api/finding.h"
#include "api/repair.h"
#include "api/report.h"
#include "api/search.h"
#include "base/fail.h"
#include "base/lists.h"
#include "repair/apply.h"
#include "repair/reliance.h"

namespace rpathfix {

struct EnvironmentPlan::Data {
  std::string prefix;
  std::string name;
  std::vector<Change> changes;
  std::vector<std::string> risks;
  std::vector<std::string> altered_packages;
  std::string macos;
  std::size_t checked = 0;
  std::vector<std::string> dependants;
};

const std::string& EnvironmentPlan::prefix() const { return data_->prefix; }
const std::string& EnvironmentPlan::name() const { return data_->name; }
const std::vector<Change>& EnvironmentPlan::changes() const { return data_->changes; }
const std::vector<std::string>& EnvironmentPlan::risks() const { return data_->risks; }
const std::vector<std::string>& EnvironmentPlan::altered_packages() const { return data_->altered_packages; }
const std::string& EnvironmentPlan::macos() const { return data_->macos; }
std::size_t EnvironmentPlan::checked() const { return data_->checked; }
const std::vector<std::string>& EnvironmentPlan::dependants() const { return data_->dependants; }

const std::vector<Change>& Plan::changes() const { return data_->changes; }
const std::vector<Finding>& Plan::remaining() const { return data_->remaining; }
bool Plan::leaves_errors() const { return api::has_errors(data_->remaining); }
const std::vector<EnvironmentPlan>& Plan::environments() const { return data_->environments; }

namespace api {
namespace {

EnvironmentPlan environment_plan_of(const repair::Plan::Part& part) {
  const scan::ActivatedEnv& env = *part.diagnosis.env;
  detail::Access::DataOf<EnvironmentPlan> data{
      .prefix = env.prefix(),
      .name = env.environment().name(),
      .risks = {part.risks.begin(), part.risks.end()},
      .altered_packages = {part.altered_packages.begin(), part.altered_packages.end()},
      .macos = env.settings().macos.str(),
      .checked = part.roots,
      .dependants = {part.dependants.begin(), part.dependants.end()}};
  for (const journal::Change& change : part.changes) {
    data.changes.push_back(
        change_of({change.path, change.description, journal::kind_of(change.after, change.is_edit)}));
  }
  return detail::Access::make<EnvironmentPlan>(std::move(data));
}

}  // namespace

Plan plan_of(const Report& report, const repair::Request& request, const PlanOptions& tried) {
  const auto& source = detail::Access::data(report);
  if (!source.interrupted.empty()) {
    fail(errc::half_applied, "a repair of {} is half applied; undo it first", source.interrupted.front().prefix());
  }
  repair::DependantEnvs dependants = repair::dependants_of_run(source.diagnoses);
  detail::Access::DataOf<Plan> data{.sysroot = source.sysroot,
                                    .plan = repair::plan_for(source.diagnoses, request, dependants)};
  for (const repair::Plan::Part& part : data.plan.parts) {
    append(data.remaining, findings_of(part.remaining, *source.simulated, &dependants));
    if (part.changes.empty()) continue;
    data.environments.push_back(environment_plan_of(part));
    append(data.changes, data.environments.back().changes());
  }
  for (Finding& finding : data.remaining) finding = with_what_was_tried(finding, tried);
  append(data.remaining, source.beyond_repair);
  // So each change's `before` is what the diagnosis read, and even a plan with no changes is of one state of the disk.
  repair::confirm_unchanged(*source.view, data.plan);
  return detail::Access::make<Plan>(std::move(data));
}

}  // namespace api

std::vector<Repair> apply(const Plan& plan) {
  const auto& data = detail::Access::data(plan);
  std::vector<Repair> applied;
  for (const journal::Receipt& receipt : repair::apply(data.plan, {.sysroot = data.sysroot})) {
    applied.push_back(api::repair_of(receipt));
  }
  return applied;
}

}  // namespace rpathfix
