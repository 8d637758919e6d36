#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rpathfix/export.h"
#include "rpathfix/handle.h"
#include "rpathfix/preview.h"
#include "rpathfix/report.h"

namespace rpathfix {

/// One build in a channel, or one release of a wheel, as an index lists it. A wheel needs only a name and a version.
struct Build {
  std::string name = {};
  std::string version = {};
  std::string build = {};
  std::string channel = {};  ///< A name or a URL.
  std::string subdir = {};
  std::vector<std::string> depends = {};
  std::vector<std::string> constrains = {};
  std::int64_t timestamp = {};  ///< Seconds since 1970, or 0.
  std::uint64_t size = {};      ///< Of the download in bytes, or 0.
  bool is_wheel = {};
};

/// Asks for every build of one name.
struct BuildQuery {
  std::string name = {};
  std::string subdir = {};  ///< Builds for noarch are wanted too.
  /// Those that the installed packages came from. Look in the configured ones as well.
  std::vector<std::string> channels = {};
  bool is_wheel = {};
  /// Commands that print the answer for builds_in(), each a list of words. They are alternatives.
  std::vector<std::vector<std::string>> commands = {};
};

/// Where a search gets its builds, since the library starts no process and opens no socket. Either function may throw
/// Error. The search then does without that name or build, unless the code is "cancelled".
struct Catalog {
  std::function<std::vector<Build>(const BuildQuery&)> list = {};
  /// Downloads one build, as one of the commands would. It returns the folder of the extracted package, or the wheel's
  /// file; or "" if that is in a package cache or in `scratch`. Without this function, the listing alone gives a guess.
  std::function<std::string(const Build&, const std::vector<std::vector<std::string>>& commands)> fetch = {};
  std::string scratch = {};  ///< An empty folder for those commands, which you remove afterwards.
  std::size_t max_downloads = 40;
  std::uint64_t max_bytes = 2'000'000'000;
};

/// Reads what one of a query's commands printed, whatever its exit status. Throws "malformed" if that is no listing.
RPATHFIX_API std::vector<Build> builds_in(std::string_view output);

/// What Inspector::search() has found.
class RPATHFIX_API BuildSearch {
 public:
  /// Each ends other findings. If one is a transaction, for a ClientGuard, it is the only one. The others are for
  /// people to run, such as pip's and pixi's.
  const std::vector<Cure>& cures() const RPATHFIX_LIFETIMEBOUND;
  const std::vector<PackageChange>& changes() const RPATHFIX_LIFETIMEBOUND;  ///< The transaction's, by name.
  /// Those of its steps that install. Run each with --dry-run --json, and give the plans to Inspector::preview().
  const std::vector<std::vector<std::string>>& installs() const RPATHFIX_LIFETIMEBOUND;

  /// For the findings that nothing ends: each build that was tried and why it failed, and what else stood in the way.
  const std::vector<std::string>& notes() const RPATHFIX_LIFETIMEBOUND;
  std::size_t listings() const;
  std::size_t downloads() const;

 private:
  friend struct detail::Access;
  struct Data;
  explicit BuildSearch(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

}  // namespace rpathfix
