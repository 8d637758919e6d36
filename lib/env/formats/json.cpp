#include "env/formats/json.h"

#include <algorithm>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/stream_parser.hpp>
#include <boost/json/value.hpp>
#include <new>

#include "base/fail.h"
#include "env/formats/json_options.h"

namespace rpathfix::env {
namespace {

const boost::json::value& json_value(const std::shared_ptr<const void>& value) {
  static const boost::json::value null;
  return value ? *static_cast<const boost::json::value*>(value.get()) : null;
}

}  // namespace

Json Json::parse(std::string_view text) {
  boost::system::error_code error;
  Json document;
  try {
    auto memory = boost::json::make_shared_resource<boost::json::monotonic_resource>();
    document.value_ =
        std::make_shared<boost::json::value>(boost::json::parse(text, error, std::move(memory), json_options()));
  } catch (const std::bad_alloc&) {
    fail(errc::malformed, "it is too large to parse");
  }
  fail_if_invalid(error);
  return document;
}

Json Json::parse_or_null(std::string_view text) {
  // Most optional files are absent, and a process's first exception is slow.
  if (text.empty()) return {};
  try {
    return parse(text);
  } catch (const Error&) {
    return {};
  }
}

Json Json::take_object(std::string_view& text) {
  if (!text.starts_with('{')) return {};
  boost::json::stream_parser parser({}, json_options());
  boost::system::error_code error;
  Json document;
  try {
    parser.reset(boost::json::make_shared_resource<boost::json::monotonic_resource>());
    const std::size_t size = parser.write_some(text, error);
    if (error || !parser.done()) return {};
    document.value_ = std::make_shared<boost::json::value>(parser.release());
    text.remove_prefix(size);
  } catch (const std::bad_alloc&) {
    fail(errc::malformed, "it is too large to parse");
  }
  return document;
}

bool Json::is_object() const { return json_value(value_).is_object(); }

bool Json::is_true() const { return json_value(value_) == boost::json::value(true); }

bool Json::is_false() const { return json_value(value_) == boost::json::value(false); }

Json Json::operator[](std::string_view key) const {
  Json member;
  if (const auto* object = json_value(value_).if_object()) member.value_ = {value_, object->if_contains(key)};
  return member;
}

std::vector<std::pair<std::string, Json>> Json::members() const {
  std::vector<std::pair<std::string, Json>> members;
  if (const auto* object = json_value(value_).if_object()) {
    for (const auto& member : *object) members.emplace_back(member.key(), (*this)[member.key()]);
  }
  return members;
}

std::vector<Json> Json::items() const {
  std::vector<Json> items;
  if (const auto* array = json_value(value_).if_array()) {
    for (const auto& item : *array) items.emplace_back().value_ = {value_, &item};
  }
  return items;
}

std::string Json::string() const {
  const auto* string = json_value(value_).if_string();
  return string != nullptr ? std::string(string->data(), string->size()) : std::string();
}

std::int64_t Json::count() const {
  boost::system::error_code error;
  const auto number = json_value(value_).to_number<std::int64_t>(error);
  return error ? 0 : std::max<std::int64_t>(number, 0);
}

std::vector<std::string> Json::strings() const {
  std::vector<std::string> strings;
  for (const Json& item : items()) {
    if (std::string string = item.string(); !string.empty()) strings.push_back(std::move(string));
  }
  return strings;
}

}  // namespace rpathfix::env
