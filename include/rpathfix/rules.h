#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "rpathfix/export.h"
#include "rpathfix/handle.h"

namespace rpathfix {

/// A kind of cause.
class RPATHFIX_API Rule {
 public:
  const std::string& name() const RPATHFIX_LIFETIMEBOUND;  ///< Such as "dangling-link".
  const std::string& summary() const RPATHFIX_LIFETIMEBOUND;
  /// Paragraphs on why it happens, the right repair and the tempting wrong one.
  const std::string& explanation() const RPATHFIX_LIFETIMEBOUND;

 private:
  friend struct detail::Access;
  struct Data;
  explicit Rule(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

RPATHFIX_API std::vector<Rule> rules();

/// Throws "not-found".
RPATHFIX_API Rule rule(const std::string& name);

}  // namespace rpathfix
