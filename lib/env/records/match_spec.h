#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "env/records/package.h"

namespace rpathfix::env {

/// One of conda's requirements: "libffi >=3.4,<4.0a0", "libblas 3.9.0 *_openblas", "conda-forge/osx-64::zlib=1.3".
struct MatchSpec {
  std::string name;
  std::string version = {};  ///< With no spaces, as in ">=1,<2|3.*". Empty admits any.
  std::string build = {};    ///< A pattern, with * for anything.
  std::string channel = {};
  std::string subdir = {};

  /// Nothing for what conda would refuse, and for the rare forms that are not read here: a regular expression, a
  /// condition, or a key in brackets besides version and build. Such a spec is no evidence either way.
  static std::optional<MatchSpec> parse(std::string_view text);

  /// A field that the package leaves empty, or a version that is not conda's, is no obstacle.
  bool matches(const Package& package) const;
  bool admits_version(std::string_view candidate) const;
  /// False only if no version and build can satisfy both.
  bool overlaps(const MatchSpec& other) const;
  /// True only if whatever satisfies this satisfies the other. It is told for plain ranges, such as ">=1,<2", alone.
  bool implies(const MatchSpec& other) const;
};

/// The spec of one build, such as "libffi=3.4.2=h0_0", as far as the package tells it.
std::string exact_spec(const Package& package);

}  // namespace rpathfix::env
