#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/json/object.hpp>

#include "base/fail.h"
#include "rpathfix/c.h"
#include "rpathfix/options.h"
#include "rpathfix/report.h"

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

  template <typename Value>
  Value take_required(const char* field) {
    std::optional<Value> value = take<Value>(field);
    if (!value) fail(errc::bad_option, "the request needs the field '{}'", field);
    return std::move(*value);
  }

  /// Takes out a list of objects.
  std::vector<JsonRequest> take_objects(const char* field);

  /// Throws if a field was not taken.
  void finish() const;

 private:
  explicit JsonRequest(boost::json::object fields) : fields_(std::move(fields)) {}

  boost::json::object fields_;
};

/// `progress` may be null.
Options options_from_json(const char* text, rpathfix_progress progress = nullptr, void* context = nullptr);

/// The text of a request that has no other field.
std::string sole_text_in(const char* request, const char* field);

std::string_view bytes_at(const char* bytes, std::size_t size);

/// A request names a finding by its position.
const Finding& finding_at(const Report& report, std::size_t position);
/// Takes out the field "findings", if it is there.
std::optional<std::vector<Finding>> take_findings(JsonRequest& request, const Report& report);

}  // namespace rpathfix::api
