#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "env/environment.h"

/// What a transaction does to the conda packages of an environment.
namespace rpathfix::env {

/// One package before and after. It is on one side at least.
struct BuildChange {
  std::optional<Package> before = {};
  std::optional<Package> after = {};

  const std::string& name() const;
  /// The same build on both sides. A channel or subdir that one side leaves out is taken to be the same.
  bool is_reinstall() const;
};

/// A record of conda-meta at one moment.
struct InstalledBuild {
  Package package;
  std::int64_t mtime = 0;  ///< Of the record. Only this tells of a reinstall.
};

/// By name. A record that cannot be read is left out.
std::vector<InstalledBuild> installed_builds(const Environment& environment);

/// By name.
std::vector<BuildChange> changes_between(const std::vector<InstalledBuild>& before,
                                         const std::vector<InstalledBuild>& after);

/// "added libfoo 1.0", "replaced libfoo 1.0 with 2.0" and so on.
std::string in_words(const BuildChange& change);

}  // namespace rpathfix::env
