#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace rpathfix::env {

/// A JSON value whose shape nobody vouches for. Asking for what it does not hold gives an empty answer.
class Json {
 public:
  Json() = default;
  /// `value` is a boost::json::value.
  explicit Json(std::shared_ptr<const void> value) : value_(std::move(value)) {}

  /// Throws `malformed`, also for nesting deeper than the limit.
  static Json parse(std::string_view text);
  /// Null for text that does not parse.
  static Json parse_or_null(std::string_view text);
  /// The object that a text starts with, which is taken off the text. Null, and the text stays, if there is none.
  static Json take_object(std::string_view& text);

  bool is_object() const;
  bool is_true() const;
  bool is_false() const;
  Json operator[](std::string_view key) const;
  std::vector<std::pair<std::string, Json>> members() const;
  std::vector<Json> items() const;

  std::string string() const;
  /// Zero unless it is a whole number, and not negative.
  std::int64_t count() const;
  /// The items that are strings, and not empty.
  std::vector<std::string> strings() const;

 private:
  /// A value of the parser's own type, which keeps its document alive. Only the parsers pay for that type's header.
  std::shared_ptr<const void> value_;
};

}  // namespace rpathfix::env
