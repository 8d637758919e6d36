#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cure/search/catalog.h"
#include "package/local_packages.h"
#include "package/unpack.h"
#include "scan/activated_env.h"

namespace rpathfix::cure {

/// The builds that one search has heard of, and the files of those that it has needed. It asks the catalog for each
/// once, and keeps to the budget.
class Shelf {
 public:
  /// The site and the catalog must outlive this.
  Shelf(scan::ActivatedEnvPtr env, const installers::Site& site, const Catalog& catalog, std::string subdir);

  /// The environment as it is installed. Each download makes a new one, which sees the new files.
  const scan::ActivatedEnvPtr& env() const { return env_; }
  const std::string& subdir() const { return subdir_; }
  bool can_fetch() const;

  /// The conda builds of a name that this Mac could install, the oldest first. They live as long as this.
  const std::vector<Package>& builds_of(const std::string& name);
  /// The same for the releases of a wheel.
  const std::vector<Package>& releases_of(const Package& wheel);

  bool is_on_disk(const Package& build);
  /// From this disk, or else downloaded. Null if it cannot be had, and then why_not() tells.
  const package::LocalPackage* copy_of(const Package& build);
  std::optional<package::Unpacked> wheel_of(const Package& release);
  const std::string& why_not(const Package& build) const { return failures_.at(key_of(build)); }

  std::size_t listings() const { return listed_.size(); }
  std::size_t downloads() const { return downloads_; }
  std::uint64_t bytes() const { return bytes_; }
  /// Whether a build was passed over for the budget.
  bool is_spent() const { return is_spent_; }
  /// A sentence for each listing that failed.
  const Words& complaints() const { return complaints_; }

 private:
  static std::string key_of(const Package& build) { return build.subdir + "/" + build.dist(); }
  /// Returns why the request failed, or "". With the network down, each would wait for a timeout, so a few failures in
  /// a row end all requests of that kind.
  std::string ask(std::string_view kind, const std::function<void()>& request);
  const std::vector<Package>& listed(const Query& query);
  bool suits_this_mac(const Package& build) const;
  package::LocalPackages local_packages() const;
  std::optional<package::LocalPackage> intact_copy(const Package& build, const std::string& folder) const;
  /// Nothing if it fails.
  std::optional<std::string> download(const Package& build);

  scan::ActivatedEnvPtr env_;
  const installers::Site& site_;
  const Catalog& catalog_;
  std::string subdir_;
  Words channels_;
  std::map<std::string, std::vector<Package>> listed_;
  std::map<std::string, std::set<std::string>> on_disk_;  ///< Keys, by name.
  std::map<std::string, package::LocalPackage> copies_;
  std::map<std::string, std::string> failures_;
  Words complaints_;
  std::map<std::string_view, int> failures_in_a_row_;  ///< By the kind of request.
  std::size_t downloads_ = 0;
  std::uint64_t bytes_ = 0;
  bool is_spent_ = false;
};

}  // namespace rpathfix::cure
