// A wheel brings its own libraries, so nothing need move along with it. Its releases are tried outwards from the
// installed one. That one comes first, since pip may have built it here or for another python, or it may be damaged.
#include "cure/search/wheel_search.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <fmt/format.h>

#include "base/limits.h"
#include "base/text.h"
#include "env/records/conda_version.h"
#include "env/records/direct_url.h"

namespace rpathfix::cure {
namespace {

/// pip's specifiers are nearly conda's. One that cannot be read, or has a marker, is given the benefit of the doubt.
bool admits(const std::string& requirement, const Package& package) {
  const std::size_t start = requirement.find_first_of("<>=!~");
  if (start == std::string::npos || text::contains(requirement, ";")) return true;
  std::string range = requirement.substr(start);
  std::erase_if(range, [](char c) { return c == ' ' || c == ')'; });
  return env::MatchSpec{package.name, range}.admits_version(package.version);
}

/// Why a release does not suit the other packages, as a clause; or "". The install changes none of those.
std::string conflict_of(const Package& release, const Package& wheel, const env::Packages& installed) {
  for (const Package* other : installed.all()) {
    const std::string requirement = other == &wheel ? "" : other->spec_for(wheel.name);
    if (admits(requirement, wheel) && !admits(requirement, release))
      return fmt::format("{} requires {}", other->name, requirement);
  }
  for (const std::string& requirement : release.specs) {
    const Package* other = installed.find(env::name_in_spec(requirement));
    const bool is_new =
        other == nullptr && !text::contains(requirement, ";") && wheel.spec_for(env::name_in_spec(requirement)).empty();
    if (is_new || (other != nullptr && !admits(requirement, *other) && admits(wheel.spec_for(other->name), *other)))
      return "it requires " + requirement;
  }
  return {};
}

std::vector<const Package*> nearest_first(const std::vector<Package>& releases, const Package& wheel) {
  const auto version_of = [](const Package& release) { return env::CondaVersion::parse(release.version); };
  const Package* installed =
      releases.data() + (std::ranges::lower_bound(releases, version_of(wheel), {}, version_of) - releases.begin());
  std::vector<const Package*> order;
  order.reserve(releases.size());
  for (const Package& release : releases) order.push_back(&release);
  std::ranges::sort(
      order, {}, [&](const Package* release) { return std::pair(std::abs(release - installed), installed - release); });
  return order;
}

}  // namespace

const Package* wheel_to_replace(const scan::ActivatedEnv& env, const diagnose::Finding& finding) {
  for (const std::string& file : {finding.evidence.requester, finding.path()}) {
    const Package* owner = env.holds(file) ? env.owner(file) : nullptr;
    if (owner != nullptr && owner->is_wheel() && owner->installer != env::Installer::pixi &&
        !env::direct_url_of(env.disk(), *owner))
      return owner;
  }
  return nullptr;
}

std::optional<Package> search_releases(const Goal& goal, const Package& wheel, Shelf& shelf, SearchLog& log) {
  std::size_t tried = 0;
  for (const Package* release : nearest_first(shelf.releases_of(wheel), wheel)) {
    if (tried == limits::search_wheels || shelf.is_spent()) {
      log.gave_up = true;
      break;
    }
    // Each download makes the environment anew, with its own packages.
    const auto conflict_with = [&](const Package& one) {
      const env::Packages& installed = shelf.env()->environment().packages();
      const std::vector<const Package*> wheels = installed.wheels();
      return conflict_of(one, **std::ranges::find(wheels, wheel.record, &Package::record), installed);
    };
    if (!conflict_with(*release).empty()) continue;
    ++tried;
    const std::optional<package::Unpacked> unpacked = shelf.wheel_of(*release);
    std::string reason = unpacked ? conflict_with(unpacked->package) : shelf.why_not(*release);
    if (unpacked && reason.empty()) {
      const scan::ActivatedEnvPtr& env = shelf.env();
      const diagnose::Diagnosis diagnosis =
          diagnose::diagnose(env->with_view(package::lay_over(env->environment(), *unpacked, {}).view), {});
      const std::vector<Failure> open = goal.open_in(diagnosis);
      if (open.empty()) return Package{.name = wheel.name, .version = release->version, .installer = wheel.installer};
      reason = failure_in_words(*diagnosis.env, open.front());
    }
    if (!reason.empty())
      log.attempts.push_back({{fmt::format("the wheel of {} {}", wheel.name, release->version)}, reason});
  }
  return std::nullopt;
}

}  // namespace rpathfix::cure
