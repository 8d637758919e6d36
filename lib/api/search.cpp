#include "api/search.h"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "api/access.h"
#include "api/finding.h"
#include "api/preview.h"
#include "api/session.h"
#include "base/fail.h"
#include "base/secrets.h"
#include "base/text.h"
#include "cure/search/search.h"
#include "env/settings/channel.h"
#include "package/listing.h"

namespace rpathfix {

struct BuildSearch::Data {
  std::string prefix;
  cure::Search found;
  std::vector<Cure> cures;
  std::vector<PackageChange> changes;
  std::vector<std::string> notes;
};

const std::vector<Cure>& BuildSearch::cures() const { return data_->cures; }
const std::vector<PackageChange>& BuildSearch::changes() const { return data_->changes; }
const std::vector<std::vector<std::string>>& BuildSearch::installs() const { return data_->found.installs; }
const std::vector<std::string>& BuildSearch::notes() const { return data_->notes; }
std::size_t BuildSearch::listings() const { return data_->found.listings; }
std::size_t BuildSearch::downloads() const { return data_->found.downloads; }

namespace api {
namespace {

Build build_of(const env::Package& package) {
  return {package.name,       package.version,   package.build, package.channel_argument, package.subdir, package.specs,
          package.constrains, package.timestamp, package.size,  package.is_wheel()};
}

env::Package package_of(const Build& build, bool is_wheel) {
  const env::Channel channel = env::Channel::parse(build.channel);
  env::Package package{.name = build.name,
                       .version = build.version,
                       .build = build.build,
                       .channel = channel.name,
                       .channel_argument = channel.argument,
                       .subdir = build.subdir.empty() ? channel.subdir : build.subdir,
                       .installer = is_wheel ? env::Installer::pip : env::Installer::conda,
                       .specs = build.depends,
                       .constrains = build.constrains,
                       .timestamp = build.timestamp,
                       .size = build.size};
  for (const std::string& spec : package.specs) package.depends.push_back(env::name_in_spec(spec));
  return package;
}

cure::Catalog inner_catalog(const Catalog& catalog) {
  cure::Catalog inner{
      .scratch = catalog.scratch, .most_downloads = catalog.max_downloads, .most_bytes = catalog.max_bytes};
  inner.list = [&catalog](const cure::Query& query) {
    std::vector<env::Package> packages;
    for (const Build& build : catalog.list({query.name, query.subdir, query.channels, query.is_wheel, query.commands}))
      packages.push_back(package_of(build, query.is_wheel));
    return packages;
  };
  if (!catalog.fetch) return inner;
  inner.fetch = [&catalog](const env::Package& build, const installers::Steps& commands) {
    return catalog.fetch(build_of(build), commands);
  };
  return inner;
}

std::vector<std::string> notes_on(const cure::Search& found) {
  std::vector<std::string> notes;
  // Builds that fail in the same way are told together.
  std::vector<std::pair<std::string, std::vector<std::string>>> by_reason;
  for (const cure::Attempt& attempt : found.attempts) {
    auto same = std::ranges::find_if(by_reason, [&](const auto& one) { return one.first == attempt.reason; });
    if (same == by_reason.end()) same = by_reason.insert(same, {attempt.reason, {}});
    const std::vector<std::string> others(attempt.builds.begin() + 1, attempt.builds.end());
    std::string title = attempt.builds.front() + (others.empty() ? "" : " with " + text::listed(others, 2));
    if (std::ranges::count(same->second, title) == 0) same->second.push_back(std::move(title));
  }
  notes.reserve(by_reason.size());
  for (const auto& [reason, titles] : by_reason)
    notes.push_back(fmt::format("Tried {}: {}.", fmt::join(titles, "; "), reason));
  append(notes, found.notes);
  std::ranges::transform(notes, notes.begin(), hide_secrets);
  return notes;
}

}  // namespace

BuildSearch search_of(const Session& session, const std::vector<Finding>& findings, const Catalog& catalog) {
  if (!catalog.list) fail(errc::bad_option, "a search needs a way to list builds");
  if (findings.empty()) return detail::Access::make<BuildSearch>({});
  const std::string& prefix = findings.front().prefix();
  if (std::ranges::count(findings, prefix, &Finding::prefix) != std::ssize(findings) ||
      !env::is_environment(session.disk(), prefix))
    fail(errc::bad_option, "a search takes the findings of one environment on this disk");
  std::vector<cure::Ids> requests;
  requests.reserve(findings.size());
  for (const Finding& finding : findings) requests.push_back(requests_of(finding));

  const scan::ActivatedEnvPtr env = session.envs().at(prefix);
  detail::Access::DataOf<BuildSearch> data{prefix, cure::search(*env, requests, inner_catalog(catalog))};
  for (const cure::Search::Found& found : data.found.found) data.cures.push_back(cure_of(found.cure));
  data.changes = package_changes_of(report::with_requests(env->environment(), data.found.changes));
  data.notes = notes_on(data.found);
  return detail::Access::make<BuildSearch>(std::move(data));
}

Preview preview_of(const Session& session, const BuildSearch& search, const std::vector<std::string>& plans) {
  const auto& data = detail::Access::data(search);
  package::ClientPlan whole{.prefix = data.prefix};
  for (const env::BuildChange& change : data.found.changes) {
    if (change.before && !change.after) whole.unlink.push_back(*change.before);
  }
  for (const std::string& text : plans) {
    for (package::ClientPlan& plan : package::parse_client_plans(text)) {
      append(whole.unlink, std::move(plan.unlink));
      append(whole.link, std::move(plan.link));
    }
  }
  return preview_of(session, {whole});
}

Finding with_what_was_tried(const Finding& finding, const PlanOptions& options) {
  std::vector<Cure> cures;
  std::vector<std::string> details;
  bool was_searched = false;
  for (const BuildSearch& search : options.searches) {
    const auto& data = detail::Access::data(search);
    if (data.prefix != finding.prefix()) continue;
    for (std::size_t i = 0; i < data.cures.size(); ++i) {
      if (!data.cures[i].is_transaction() && cure::has_any(requests_of(finding), data.found.found[i].requests))
        cures = {data.cures[i]};
    }
    if (!cure::has_any(requests_of(finding), data.found.unmended)) continue;
    was_searched = true;
    details = data.notes;
    if (!data.found.attempts.empty()) details.insert(details.begin(), "No build in your channels was found to fit.");
  }
  was_searched |= !cures.empty();
  for (const Cure& cure : finding.cures()) {
    const auto* fix = way_of(cure).find<installers::RunFix>();
    const bool has_failed = std::ranges::count(options.failed_cures, cure.steps(), &Cure::steps) > 0;
    if (!has_failed && !(was_searched && fix != nullptr && fix->changes_packages)) cures.push_back(cure);
  }
  return with_cures(finding, std::move(cures), details);
}

}  // namespace api

std::vector<Build> builds_in(std::string_view output) {
  const std::optional<std::vector<env::Package>> packages = package::parse_listing(output);
  if (!packages) fail(errc::malformed, "that is no listing of builds");
  std::vector<Build> builds;
  builds.reserve(packages->size());
  for (const env::Package& package : *packages) builds.push_back(api::build_of(package));
  return builds;
}

}  // namespace rpathfix
