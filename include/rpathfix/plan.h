#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "rpathfix/export.h"
#include "rpathfix/handle.h"
#include "rpathfix/repair.h"
#include "rpathfix/report.h"
#include "rpathfix/search.h"

namespace rpathfix {

struct PlanOptions {
  /// Also copy a library from another environment, choose among several candidates, sign a file that differs from
  /// its package's record, and replace a signature that has a real identity.
  bool unsafe = {};
  /// What has been tried since the report. Plan::remaining() gets the searches' cures and notes, and loses those cures.
  std::vector<BuildSearch> searches = {};
  std::vector<Cure> failed_cures = {};
};

/// What a plan does to one environment, and what its proof covered.
class RPATHFIX_API EnvironmentPlan {
 public:
  const std::string& prefix() const RPATHFIX_LIFETIMEBOUND;
  const std::string& name() const RPATHFIX_LIFETIMEBOUND;
  const std::vector<Change>& changes() const RPATHFIX_LIFETIMEBOUND;
  /// Why some changes are unsafe, as clauses for people.
  const std::vector<std::string>& risks() const RPATHFIX_LIFETIMEBOUND;
  /// The packages whose files will differ from their records. Reinstalling or updating one discards its changes.
  const std::vector<std::string>& altered_packages() const RPATHFIX_LIFETIMEBOUND;

  const std::string& macos() const RPATHFIX_LIFETIMEBOUND;  ///< The release that was simulated.
  std::size_t checked() const;                              ///< How many of its programs and modules were simulated.
  /// The prefixes of the other environments that load from it, and were simulated too.
  const std::vector<std::string>& dependants() const RPATHFIX_LIFETIMEBOUND;

 private:
  friend struct detail::Access;
  struct Data;
  explicit EnvironmentPlan(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// Changes that were simulated together: the failures are gone, their symbols bind, and no working dependency fails
/// or changes file, here or in another environment that is found to rely on these.
class RPATHFIX_API Plan {
 public:
  const std::vector<Change>& changes() const RPATHFIX_LIFETIMEBOUND;     ///< One for each path.
  const std::vector<Finding>& remaining() const RPATHFIX_LIFETIMEBOUND;  ///< What a check would find after the changes.
  bool leaves_errors() const;                                            ///< Whether any remaining finding is an error.
  /// The same changes, by environment. One with no change is left out.
  const std::vector<EnvironmentPlan>& environments() const RPATHFIX_LIFETIMEBOUND;

 private:
  friend struct detail::Access;
  struct Data;
  explicit Plan(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// Makes the changes, all or nothing, and returns the journal entry of each environment that changed. Under the
/// locks it first plans again, and throws "changed" unless the plan comes out the same. It also throws "frozen",
/// "locked", "io" or "half-applied". It calls no progress callback.
RPATHFIX_API std::vector<Repair> apply(const Plan& plan);

}  // namespace rpathfix
