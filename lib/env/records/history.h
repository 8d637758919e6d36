#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "env/records/package.h"

namespace rpathfix::env {

/// What one revision did to one package. The old fields are empty when it was added, the new when it was removed.
struct PackageChange {
  std::string name;
  std::string old_version;
  std::string old_build;
  std::string old_channel;
  std::string new_version;
  std::string new_build;
  std::string new_channel;
  std::string old_channel_argument = {};  ///< What -c takes for the old channel.
  std::string new_channel_argument = {};

  bool added() const { return old_version.empty(); }
  bool removed() const { return new_version.empty(); }
  Package old_package() const { return {name, old_version, old_build, old_channel, old_channel_argument}; }
  Package new_package() const { return {name, new_version, new_build, new_channel, new_channel_argument}; }
};

/// One block of conda-meta/history.
struct Revision {
  std::string date;  ///< "2021-10-31", in the user's own time zone.
  /// "conda install opencv": fit to show, with the program cut to its name and any secret hidden. May be empty.
  std::string command;
  std::vector<PackageChange> changes;  ///< By name. Reinstalling the same build is no change.
};

/// A change, and the revision that made it. Both live as long as their History.
struct Event {
  const Revision* revision = nullptr;
  const PackageChange* change = nullptr;
};

class History {
 public:
  History() = default;
  /// Lines that make no sense are skipped.
  explicit History(std::string_view text);

  /// Oldest first.
  const std::vector<Revision>& revisions() const { return revisions_; }

  /// Each time that a package was added, removed, or replaced by another version, build or channel: the last first.
  std::vector<Event> events_of(std::string_view package) const;

  /// The packages that a command named to be installed, and that no later one named to be removed.
  const std::set<std::string>& requested() const { return requested_; }

 private:
  std::vector<Revision> revisions_;
  std::set<std::string> requested_;
};

}  // namespace rpathfix::env
