// A client's plan is carried out on an overlay, from the builds on this disk. The environment is diagnosed with and
// without it, and the difference is the preview. Of a package that is not downloaded, only the requirements on it can
// be judged.
#include "report/preview.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>

#include <fmt/format.h>

#include "base/fail.h"
#include "base/lists.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/text.h"
#include "cure/exact_steps.h"
#include "diagnose/ignoring.h"
#include "diagnose/investigation.h"
#include "diagnose/rule.h"
#include "env/places/discovery.h"
#include "env/records/requirements.h"

namespace rpathfix::report {
namespace {

using package::ClientPlan;

/// The real prefix, which for a `create` is not there yet.
std::string prefix_for(const scan::EnvSelector& envs, const std::vector<ClientPlan>& plans) {
  const fs::Disk& disk = envs.machine().disk();
  const std::string& named = envs.named_prefix();
  if (!plans.empty() && path::is_absolute(plans.front().prefix)) {
    std::string prefix = path::normalize(disk.resolve(plans.front().prefix).path);
    if (named.empty()) return prefix;
    if (env::is_environment(disk, prefix) && !disk.same_folder(prefix, named)) {
      fail(errc::bad_option, "the plan is for {}, and not for {}", prefix, named);
    }
  }
  if (!named.empty()) return named;
  std::string active = envs.active_prefix();
  if (plans.empty() || plans.front().environment.empty()) return active;

  const std::string workspace = env::workspace_envs(disk, envs.machine().setup().dyld.cwd);
  const auto is_planned = [&](const std::string& prefix) {
    return env::is_environment(disk, prefix) &&
           std::ranges::count(plans, path::leaf(prefix), &ClientPlan::environment) > 0;
  };
  if (is_planned(active) && (workspace.empty() || path::parent(active) == workspace)) return active;
  if (is_planned(workspace + "/default")) return workspace + "/default";
  for (const ClientPlan& plan : plans) {
    if (is_planned(path::join(workspace, plan.environment))) return path::join(workspace, plan.environment);
  }
  return {};
}

/// pixi plans for every environment and platform of its workspace at once.
ClientPlan plan_for(const env::Environment& environment, const std::vector<ClientPlan>& plans,
                    std::vector<std::string>& notes) {
  if (plans.empty() || plans.front().environment.empty()) return plans.empty() ? ClientPlan() : plans.front();
  const std::string subdir = environment.packages().subdir();
  ClientPlan ours;
  Words others;
  for (const ClientPlan& plan : plans) {
    if (plan.subdir != subdir && !plan.subdir.starts_with(subdir + "-")) continue;
    if (plan.environment == path::leaf(environment.prefix())) {
      ours = plan;
    } else {
      others.push_back(plan.environment);
    }
  }
  if (!others.empty())
    notes.push_back(fmt::format("The plan also changes {}. Choose one with -n to preview that.", text::listed(others)));
  return ours;
}

/// The client links a cached copy as it is, but never another environment's.
std::optional<package::LocalPackage> usable_copy_of(const package::LocalPackages& local, const env::Package& package) {
  for (package::LocalPackage& copy : local.copies_of(package)) {
    copy = local.with_files(std::move(copy));
    if (!copy.is_installed || local.is_intact(copy)) return std::move(copy);
  }
  return std::nullopt;
}

package::Transaction transaction_of(const scan::ActivatedEnv& env, const ClientPlan& plan) {
  const env::Environment& environment = env.environment();
  std::vector<const env::Environment*> others;
  for (const std::string& prefix : env.neighbours()) others.push_back(&env.machine().environment(prefix));
  const package::LocalPackages local(env.disk(), env.cache(), others);

  std::vector<std::optional<package::LocalPackage>> usable(plan.link.size());
  parallel_for(usable.size(), environment.jobs(),
               [&](std::size_t i) { usable[i] = usable_copy_of(local, plan.link[i]); });
  package::Transaction transaction;
  Words leaving;
  for (std::size_t i = 0; i < usable.size(); ++i) {
    if (std::optional<package::LocalPackage>& copy = usable[i]) {
      transaction.link.push_back(std::move(*copy));
      leaving.push_back(plan.link[i].name);
    } else {
      transaction.unseen.push_back(plan.link[i]);
    }
  }
  for (const env::Package& package : plan.unlink) {
    if (std::ranges::count(transaction.unseen, package.name, &env::Package::name) == 0) leaving.push_back(package.name);
  }
  sort_unique(leaving);
  for (const std::string& name : leaving) {
    if (const env::Package* installed = env::installed_package(environment, name))
      transaction.unlink.push_back(installed);
  }
  return transaction;
}

std::vector<env::BuildChange> changes_in(const env::Environment& environment, const ClientPlan& plan) {
  std::map<std::string, env::BuildChange> by_name;
  for (const env::Package& package : plan.unlink) by_name.try_emplace(package.name);
  for (const env::Package& package : plan.link) by_name[package.name].after = package;
  std::vector<env::BuildChange> changes;
  for (auto& [name, change] : by_name) {
    if (const env::Package* installed = env::installed_package(environment, name)) {
      change.before = *installed;
      if (change.after && change.after->channel.empty()) change.after->channel = installed->channel;
    }
    if (change.before || change.after) changes.push_back(std::move(change));
  }
  return changes;
}

/// The history tells nothing of a transaction that has not happened.
ReportedFinding foreseen(const scan::ActivatedEnv& env, std::vector<diagnose::Finding> findings,
                         std::string no_fix_reason) {
  for (diagnose::Finding& finding : findings) {
    diagnose::investigate(env, finding);
    finding.packages.cause.events.clear();
  }
  ReportedFinding reported = folded(env, findings);
  reported.fixability.refusal.reason = std::move(no_fix_reason);
  return reported;
}

void add_findings(Preview& preview, const cure::Difference& difference) {
  const std::string not_yet = "the transaction has not been carried out";
  std::vector<diagnose::Finding> errors;
  for (const diagnose::Finding& finding : difference.added) {
    if (finding.severity == scan::Severity::error) {
      errors.push_back(finding);
    } else {
      preview.findings.push_back(foreseen(*preview.after, {finding}, not_yet));
    }
  }
  if (errors.empty()) return;
  ReportedFinding error = foreseen(*preview.after, std::move(errors), not_yet);
  error.cures.ways = {
      {.purpose = "leave the environment as it is, and do not carry out this plan", .basis = cure::Basis::simulated}};
  preview.findings.insert(preview.findings.begin(), std::move(error));
}

/// What a package that is not downloaded would break cannot be simulated, but the packages that stay may forbid it.
void warn_of_unseen(Preview& preview, const package::Transaction& transaction) {
  const scan::ActivatedEnv& env = *preview.before;
  const auto stays = [&](const env::Package* package) {
    return std::ranges::none_of(preview.changes, [&](const auto& one) { return one.change.name() == package->name; });
  };
  for (const env::Package& unseen : transaction.unseen) {
    Words names;
    diagnose::Description description;
    for (const env::Requirement& requirement : env::all_requirements(env.environment(), {})) {
      if (requirement.spec.name != unseen.name || requirement.of == nullptr || !stays(requirement.of) ||
          requirement.spec.matches(unseen) || env::is_violated(env.environment(), requirement))
        continue;
      names.push_back(requirement.of->name);
      description.sentences.push_back(fmt::format("{} requires {}.", names.back(), requirement.text));
    }
    diagnose::Finding finding{.severity = scan::Severity::warning, .evidence = {.is_superseded = true}};
    finding.rule = &diagnose::rule_for(finding.evidence);
    if (names.empty() || diagnose::is_ignored(env.machine(), *finding.rule)) continue;
    finding.packages.conda_home = &env.environment();
    description.message = fmt::format("{} may not load with {} {}", text::listed(names), unseen.name, unseen.version);
    preview.findings.push_back({.finding = std::move(finding), .description = std::move(description)});
  }
}

}  // namespace

std::vector<PlannedChange> with_requests(const env::Environment& environment, std::vector<env::BuildChange> changes) {
  std::vector<PlannedChange> planned;
  planned.reserve(changes.size());
  for (env::BuildChange& change : changes) {
    const bool is_requested = change.before && env::is_requested(environment, *change.before);
    planned.push_back({std::move(change), is_requested});
  }
  return planned;
}

Preview preview(const scan::EnvSelector& envs, const std::vector<ClientPlan>& plans) {
  const std::string prefix = prefix_for(envs, plans);
  if (prefix.empty() && plans.empty()) return {};
  if (prefix.empty())
    fail(errc::not_found, "the plan does not say for which environment it is; choose one with -p PREFIX or -n NAME");
  Preview result{.before = envs.at(prefix)};
  const env::Environment& environment = result.before->environment();
  const ClientPlan plan = plan_for(environment, plans, result.notes);
  const std::vector<env::BuildChange> changes = changes_in(environment, plan);
  result.changes = with_requests(environment, changes);
  if (result.changes.empty()) return result;

  diagnose::Diagnosis before;
  package::Transaction transaction;
  const auto carry_out = [&] {
    transaction = transaction_of(*result.before, plan);
    result.after = result.before->with_view(package::lay_over(environment, transaction));
  };
  parallel_pair(environment.jobs(), [&] { before = diagnose::diagnose(result.before, {}); }, carry_out);
  const cure::Difference difference = cure::difference_of(before, diagnose::diagnose(result.after, {}), transaction);
  add_findings(result, difference);
  warn_of_unseen(result, transaction);
  for (const diagnose::Finding& finding : before.findings) {
    const cure::Ids requests = cure::request_ids_of(*result.before, finding);
    if (!cure::has_any(requests, difference.failing))
      result.mended.push_back(foreseen(*result.before, {finding}, "the transaction will cure it"));
  }
  std::ranges::set_difference(difference.failing_before, difference.failing,
                              std::inserter(result.mended_requests, result.mended_requests.end()));

  for (const env::Package& package : transaction.unseen) result.unseen.push_back(package.name);
  sort_unique(result.unseen);
  if (!result.unseen.empty()) {
    result.notes.push_back(
        fmt::format("{} not downloaded, so what {} would break or cure is not known. Run the same command with "
                    "--download-only first.",
                    text::listed(result.unseen) + (result.unseen.size() == 1 ? " is" : " are"),
                    result.unseen.size() == 1 ? "it" : "they"));
  }
  result.way_back = cure::way_back_from(*result.after, environment, changes);
  return result;
}

}  // namespace rpathfix::report
