#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "rpathfix/export.h"
#include "rpathfix/handle.h"
#include "rpathfix/options.h"

namespace rpathfix {

/// A conda environment or a venv.
class RPATHFIX_API Environment {
 public:
  const std::string& prefix() const RPATHFIX_LIFETIMEBOUND;  ///< The real path.
  /// "base" for the root of an installation, and otherwise the folder's name.
  const std::string& name() const RPATHFIX_LIFETIMEBOUND;
  bool active() const;  ///< Whether it is the one that options with no prefix or name choose.

 private:
  friend struct detail::Access;
  struct Data;
  explicit Environment(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// The conda, mamba and pixi environments that can be found, sorted by prefix.
RPATHFIX_API std::vector<Environment> environments(const Options& options = {});

/// A sentence for each .condarc or .mambarc that cannot be read. Environments that only such a file leads to are not
/// found.
RPATHFIX_API std::vector<std::string> settings_problems(const Options& options = {});

}  // namespace rpathfix
