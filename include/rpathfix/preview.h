#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "rpathfix/export.h"
#include "rpathfix/handle.h"
#include "rpathfix/report.h"

namespace rpathfix {

/// What a client's plan does to one conda package.
class RPATHFIX_API PackageChange {
 public:
  const std::string& name() const RPATHFIX_LIFETIMEBOUND;
  const std::string& old_version() const RPATHFIX_LIFETIMEBOUND;  ///< "" if the package is added.
  const std::string& old_build() const RPATHFIX_LIFETIMEBOUND;
  const std::string& old_channel() const RPATHFIX_LIFETIMEBOUND;
  const std::string& new_version() const RPATHFIX_LIFETIMEBOUND;  ///< "" if it is removed.
  const std::string& new_build() const RPATHFIX_LIFETIMEBOUND;
  const std::string& new_channel() const RPATHFIX_LIFETIMEBOUND;
  bool requested() const;  ///< Whether it is installed because the user asked for it.

 private:
  friend struct detail::Access;
  struct Data;
  explicit PackageChange(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// What a client's plan would break and cure in one environment.
class RPATHFIX_API Preview {
 public:
  const std::string& prefix() const RPATHFIX_LIFETIMEBOUND;
  const std::vector<PackageChange>& changes() const RPATHFIX_LIFETIMEBOUND;  ///< By name.
  /// Only the new ones. All the errors are one finding.
  const std::vector<Finding>& findings() const RPATHFIX_LIFETIMEBOUND;
  bool broken() const;                                                ///< Whether one of those is an error.
  const std::vector<Finding>& mended() const RPATHFIX_LIFETIMEBOUND;  ///< Today's findings that would be gone.
  /// Whether every failure behind a finding from Inspector::check() would be gone.
  bool mends(const Finding& finding) const;
  /// The names of the packages that are not downloaded. What they would break or cure is not known.
  const std::vector<std::string>& unseen() const RPATHFIX_LIFETIMEBOUND;
  /// The commands that return to today's packages afterwards, each a list of words. There are none for pixi.
  const std::vector<std::vector<std::string>>& way_back() const RPATHFIX_LIFETIMEBOUND;
  const std::vector<std::string>& notes() const RPATHFIX_LIFETIMEBOUND;  ///< Sentences for people.

 private:
  friend struct detail::Access;
  struct Data;
  explicit Preview(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

}  // namespace rpathfix
