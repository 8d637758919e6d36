#include "journal/json_fields.h"

#include <boost/json/parse.hpp>

#include "base/digest.h"
#include "base/fail.h"
#include "base/limits.h"
#include "base/text.h"

namespace rpathfix::journal {
namespace {

/// The checksum is the last field, and covers every byte before this.
constexpr std::string_view checksum_start = R"(,"checksum":")";

}  // namespace

std::string percent_encoded(std::string_view bytes) {
  std::string encoded;
  for (const char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '%') {
      encoded += byte;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return encoded;
}

boost::json::array encoded_list(const std::vector<std::string>& items) {
  boost::json::array list;
  for (const std::string& item : items) list.emplace_back(percent_encoded(item));
  return list;
}

std::string with_checksum(std::string_view covered) {
  return fmt::format("{}{}{}\"}}\n", covered, checksum_start, to_hex(digest(Hash::sha256, covered)));
}

JsonFields::JsonFields(std::string_view bytes, std::string_view name, std::int64_t newest)
    : bytes_(bytes), name_(name) {
  boost::json::parse_options options;
  options.max_depth = limits::nesting_depth;
  boost::system::error_code error;
  root_ = boost::json::parse(bytes, error, {}, options);
  if (error) damaged("it is not JSON");
  version_ = number(root_, "version").value_or(0);
  if (version_ < 1) bad_field("version");
  if (version_ > newest) {
    fail(errc::malformed, "{} has format version {}, which only a later release of rpathfix can read", name_, version_);
  }
}

void JsonFields::require_checksum() const {
  if (with_checksum(bytes_.substr(0, bytes_.rfind(checksum_start))) != bytes_) damaged("its checksum does not match");
}

const JsonFields::Value& JsonFields::field(const Value& object, std::string_view key) const {
  const Value* found = object.is_object() ? object.get_object().if_contains(key) : nullptr;
  if (found == nullptr) bad_field(key);
  return *found;
}

const boost::json::array& JsonFields::array(const Value& object, std::string_view key) const {
  const Value& found = field(object, key);
  if (!found.is_array()) bad_field(key);
  return found.get_array();
}

std::vector<std::string> JsonFields::strings(const Value& object, std::string_view key) const {
  std::vector<std::string> items;
  for (const Value& item : array(object, key)) items.push_back(decoded(item, key));
  return items;
}

std::optional<std::int64_t> JsonFields::number(const Value& object, std::string_view key) const {
  if (object.is_object() && !object.get_object().contains(key)) return std::nullopt;
  const Value& found = field(object, key);
  if (!found.is_int64()) bad_field(key);
  return found.get_int64();
}

void JsonFields::damaged(std::string_view how) const { fail(errc::malformed, "{} is damaged: {}", name_, how); }

void JsonFields::bad_field(std::string_view key) const { damaged(fmt::format("\"{}\" is missing or wrong", key)); }

std::string JsonFields::decoded(const Value& value, std::string_view key) const {
  std::optional<std::string> bytes = value.is_string() ? text::percent_decoded(value.get_string()) : std::nullopt;
  if (!bytes) bad_field(key);
  return std::move(*bytes);
}

}  // namespace rpathfix::journal
