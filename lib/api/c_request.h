#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <boost/json/object.hpp>

#include "rpathfix/options.h"

namespace rpathfix::api {

/// The JSON object that a function of rpathfix/c.h is given. Whatever is wrong with it is a `bad-option`.
class JsonRequest {
 public:
  /// Null is an empty object.
  explicit JsonRequest(const char* text);

  /// Takes a field out, if it is there.
  template <typename Value>
  std::optional<Value> take(const char* field);

  template <typename Value>
  void take_into(const char* field, Value& value) {
    value = take<Value>(field).value_or(value);
  }

  /// Throws if a field was not taken.
  void finish() const;

 private:
  boost::json::object fields_;
};

/// With no progress callback.
Options options_from_json(const char* text);

}  // namespace rpathfix::api
