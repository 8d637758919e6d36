// A real name has hundreds of builds, and a download may be 50 MB, so the order is what a search costs. No index lists
// files or symbols, so each build gets a doubt from what an index does tell. Two packages fit if one was built against
// the other. That is likely if they come from one channel and from about one time, and if the provider's version is the
// lower bound of the requirement on it. Timestamps are rough, since old versions are built again, so no one sign
// decides.
//
// A library's number grows with its package's version. So a build that has the wrong number tells which way to go, and
// all the builds on its far side get more doubt. None is ever ruled out for that. With each such miss the signs above
// count for less, and the middle of what is left for more, so that the search ends as a bisection.
#include "cure/search/ranking.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "env/library_name.h"
#include "env/records/conda_version.h"
#include "env/settings/channel.h"

namespace rpathfix::cure {
namespace {

/// "1.2.3" of ">=1.2.3,<2", and of "1.2.3.*"; or "".
std::string_view lower_bound_in(std::string_view range) {
  if (range.starts_with('<') || range.starts_with('!')) return {};
  range.remove_prefix(std::min(range.find_first_not_of(">=~"), range.size()));
  return range.substr(0, std::min(range.find_first_of(",|"), range.find(".*")));
}

/// A requirement's lower bound is usually the version that was built against.
double doubt_by_requirement(const Package& asking, const Package& provider) {
  const std::optional<env::MatchSpec> spec = env::MatchSpec::parse(asking.spec_for(provider.name));
  const std::string_view bound = spec ? lower_bound_in(spec->version) : "";
  if (bound.empty()) return 0.5;
  if (env::series_of(bound) == env::series_of(provider.version)) return 0;
  return bound.substr(0, bound.find('.')) == provider.version.substr(0, provider.version.find('.')) ? 0.5 : 1;
}

double doubt_by_time(const Package& asking, const Package& provider) {
  if (asking.timestamp == 0 || provider.timestamp == 0) return 0.5;
  constexpr double year = 365 * 24 * 3600;
  const double years = static_cast<double>(asking.timestamp - provider.timestamp) / year;
  // Nothing is built against what came after it, but a later build of the provider often still fits.
  return std::min(years >= 0 ? 0.6 * years : 0.1 - 0.9 * years, 3.0);
}

double doubt_of_pair(const Package& asking, const Package& provider, double weight_of_signs) {
  return weight_of_signs * (doubt_by_requirement(asking, provider) + doubt_by_time(asking, provider)) +
         (env::is_same_channel(asking.channel, provider.channel) ? 0 : 0.8);
}

/// If the requirement already rules out what is installed, it was written with care, and whatever meets it should fit.
bool is_declared_mismatch(const Package& asking, const Package* provider) {
  const std::optional<env::MatchSpec> spec =
      provider == nullptr ? std::nullopt : env::MatchSpec::parse(asking.spec_for(provider->name));
  return spec && !spec->matches(*provider);
}

bool was_installed(const env::History& history, const Package& build) {
  return std::ranges::any_of(history.events_of(build.name), [&](const env::Event& event) {
    return event.change->old_package().dist() == build.dist() || event.change->new_package().dist() == build.dist();
  });
}

/// A new dependency is a small thing, and a package that must move is a large one.
double doubt_by_knock_on(const std::vector<const env::Requirement*>& unmet, const Selection& selection,
                         const Declarations& declarations) {
  double doubt = 0;
  for (const env::Requirement* requirement : unmet)
    doubt += declarations.current(selection, requirement->spec.name) == nullptr ? 0.1 : 0.35;
  return std::min(doubt, 3.0);
}

double doubt_by_change(const Package& build, const Package& current) {
  double doubt = env::is_same_channel(build.channel, current.channel) ? 0 : 0.3;
  if (build.version != current.version)
    doubt += env::series_of(build.version) == env::series_of(current.version) ? 0.05 : 0.1;
  // Such as another BLAS or MPI. The end of most build strings is only a number.
  if (build.variant() != current.variant() &&
      !text::is_digit(current.variant().empty() ? '0' : current.variant().front()))
    doubt += 0.5;
  // Every compiled module would have to follow.
  if (build.name == "python" && env::series_of(build.version) != env::series_of(current.version)) doubt += 2;
  return doubt;
}

bool is_same_build(const Package& a, const Package& b) {
  return a.dist() == b.dist() && a.subdir == b.subdir && env::is_same_channel(a.channel, b.channel);
}

}  // namespace

Direction direction_of(std::string_view wanted, std::string_view present) {
  if (env::name_match(wanted, present) != env::NameMatch::other_version) return Direction::unknown;
  const auto number_of = [](std::string_view name) {
    return env::CondaVersion::parse(env::LibraryName::of(name).version);
  };
  return number_of(wanted) < number_of(present) ? Direction::older : Direction::newer;
}

Ranking::Ranking(const Suspect& suspect, const Selection& selection, const Declarations& declarations, Shelf& shelf)
    : is_provider_(suspect.move == Suspect::Move::provide) {
  const Package* current = declarations.current(selection, suspect.name);
  const Package* other = suspect.other.empty() ? nullptr : declarations.current(selection, suspect.other);
  const auto is_beyond_change = [&](const env::Requirement* requirement) {
    return selection.is_settled(requirement->of->name == suspect.name ? requirement->spec.name : requirement->of->name);
  };
  const double weight_of_signs = other != nullptr && is_declared_mismatch(*other, current) ? 0.25 : 1;
  const std::vector<Package>& builds = shelf.builds_of(suspect.name);
  for (const Package& build : builds) {
    if ((current != nullptr && is_same_build(build, *current)) ||
        (!suspect.series.empty() && env::series_of(build.version) != suspect.series))
      continue;
    const std::vector<const env::Requirement*> unmet =
        declarations.unmet(selection.with(suspect.name, &build), suspect.name);
    if (std::ranges::any_of(unmet, is_beyond_change)) continue;
    if (const env::Requirement* pin = declarations.pin_against(build)) {
      pin_ = pin;
      continue;
    }
    double doubt = doubt_by_knock_on(unmet, selection, declarations);
    if (other != nullptr)
      doubt += is_provider_ ? doubt_of_pair(*other, build, weight_of_signs) : doubt_of_pair(build, *other, 1);
    if (current != nullptr && suspect.series.empty()) doubt += doubt_by_change(build, *current);
    doubt += was_installed(shelf.env()->environment().history(), build) ? 0 : 0.4;
    doubt += shelf.is_on_disk(build) ? 0 : 0.3;
    candidates_.push_back({&build, doubt});
  }
  // Among equals, the newest.
  std::ranges::reverse(candidates_);
}

std::optional<Ranking::Candidate> Ranking::best() const {
  if (candidates_.empty()) return std::nullopt;
  return *std::ranges::min_element(candidates_, {}, &Candidate::doubt);
}

void Ranking::take(const Package* build) {
  std::erase_if(candidates_, [&](const Candidate& candidate) { return candidate.build == build; });
}

void Ranking::learn(const Package& build, Direction providers_way) {
  const auto version = env::CondaVersion::parse(build.version);
  for (Candidate& candidate : candidates_) {
    const Package& other = *candidate.build;
    // Channels number their libraries apart.
    if (!env::is_same_channel(other.channel, build.channel) || other.subdir != build.subdir) continue;
    // What a build asks for goes by when it was made, and not by its own version.
    const auto other_version = env::CondaVersion::parse(other.version);
    const bool is_above = is_provider_ ? other_version >= version : other.timestamp <= build.timestamp;
    const bool is_below = is_provider_ ? other_version <= version : other.timestamp >= build.timestamp;
    const bool is_on_far_side =
        providers_way == Direction::older ? is_above : providers_way == Direction::newer && is_below;
    if (is_on_far_side) {
      candidate.doubt += 3;
      candidate.is_on_far_side = true;
    } else if (env::series_of(other.version) == env::series_of(build.version)) {
      candidate.doubt += is_provider_ ? (other.version == build.version ? 1.5 : 0.7) : 0.3;
    }
  }
  // The first is the installed build, which says nothing against the signs.
  if (providers_way != Direction::unknown && ++wrong_numbers_ > 1) favour_the_middle();
}

void Ranking::favour_the_middle() {
  const auto left = static_cast<double>(std::ranges::count(candidates_, false, &Candidate::is_on_far_side));
  double position = 0.5;
  for (Candidate& candidate : candidates_) {
    const double distance = candidate.is_on_far_side ? 0.5 : std::abs(position++ / left - 0.5);
    const double off_centre = 2 * (wrong_numbers_ - 1) * distance;
    candidate.doubt += off_centre - std::exchange(candidate.off_centre, off_centre);
  }
}

}  // namespace rpathfix::cure
