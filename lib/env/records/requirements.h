#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "env/environment.h"
#include "env/records/match_spec.h"

/// What the installed packages ask of each other.
namespace rpathfix::env {

/// One line of a package's `depends` or `constrains`, or of conda-meta/pinned.
struct Requirement {
  const Package* of = nullptr;  ///< Null for a pin.
  std::string text;             ///< As written.
  MatchSpec spec;
  bool is_constraint = false;  ///< It holds only if the package that it names is installed.

  /// By the conda package of that name, or by its absence if `installed` is null.
  bool is_met_by(const Package* installed) const {
    return installed == nullptr ? is_constraint : spec.matches(*installed);
  }
};

/// Without those on virtual packages such as __osx, and those that cannot be read. A wheel has none here.
std::vector<Requirement> requirements_of(const Package& package);

/// Those of all the installed packages, and the pins of conda-meta/pinned and of a client's `settings`.
std::vector<Requirement> all_requirements(const Environment& environment, const std::vector<std::string>& settings);

/// The conda package of exactly this name, or null.
const Package* installed_package(const Environment& environment, std::string_view name);

/// A wheel that has taken a package's place is given the benefit of the doubt.
bool is_violated(const Environment& environment, const Requirement& requirement);

/// Whether the user asked for a package, as opposed to getting it for the sake of another.
bool is_requested(const Environment& environment, const Package& package);

/// For each package, the shortest way to one that the user asked for, each requiring the one before.
class RequestChains {
 public:
  explicit RequestChains(const Environment& environment);

  /// The first step, or null if the user asked for the package itself or there is no way.
  const Package* next(const Package& package) const;
  /// The whole way, without the package itself.
  std::vector<const Package*> from(const Package& package) const;

 private:
  std::unordered_map<const Package*, const Package*> next_;
};

}  // namespace rpathfix::env
