#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "rpathfix/export.h"
#include "rpathfix/handle.h"

namespace rpathfix {

/// A program, module or library that needs a library, directly or not. For a match that is a package, it is a package
/// that requires that one, and its path is its record.
class RPATHFIX_API Dependent {
 public:
  const std::string& path() const RPATHFIX_LIFETIMEBOUND;
  const std::string& package() const RPATHFIX_LIFETIMEBOUND;  ///< Its owner.
  /// The libraries between the two on the shortest way, starting with the one that this file names.
  const std::vector<std::string>& through() const RPATHFIX_LIFETIMEBOUND;
  /// The packages that lead from its owner to one that the user asked for, each requiring the one before. There are
  /// none if the user asked for the owner.
  const std::vector<std::string>& required_by() const RPATHFIX_LIFETIMEBOUND;

 private:
  friend struct detail::Access;
  struct Data;
  explicit Dependent(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// One real file that Inspector::why() found, one library that is asked for and absent, or one package with no library.
class RPATHFIX_API Library {
 public:
  const std::string& path() const RPATHFIX_LIFETIMEBOUND;                  ///< Its real path; "" if it is absent.
  const std::string& load_path() const RPATHFIX_LIFETIMEBOUND;             ///< How an absent one is asked for.
  const std::string& package() const RPATHFIX_LIFETIMEBOUND;               ///< Its owner.
  const std::string& prefix() const RPATHFIX_LIFETIMEBOUND;                ///< Of the environment that was searched.
  const std::vector<Dependent>& needed_by() const RPATHFIX_LIFETIMEBOUND;  ///< By path.
  /// "library", or "package", whose path is that of its record.
  const std::string& kind() const RPATHFIX_LIFETIMEBOUND;
  const std::string& environment() const
      RPATHFIX_LIFETIMEBOUND;  ///< The name of that at prefix(); "" for no environment.

 private:
  friend struct detail::Access;
  struct Data;
  explicit Library(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

}  // namespace rpathfix
