#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

/// What the journal's files share: JSON whose strings may hold any byte, with a version first and a checksum last.
namespace rpathfix::journal {

/// JSON holds only Unicode, and a name may hold any byte.
std::string percent_encoded(std::string_view bytes);

boost::json::array encoded_list(const std::vector<std::string>& items);

/// Ends an object that lacks its closing brace.
std::string with_checksum(std::string_view covered);

/// Reads one such file. Every method throws `malformed`, with a message that starts with the file's name.
class JsonFields {
 public:
  using Value = boost::json::value;

  /// Refuses a version after `newest`. Both texts must outlive this.
  JsonFields(std::string_view bytes, std::string_view name, std::int64_t newest);

  const Value& root() const { return root_; }
  std::int64_t version() const { return version_; }
  void require_checksum() const;

  const Value& field(const Value& object, std::string_view key) const;
  const boost::json::array& array(const Value& object, std::string_view key) const;
  std::string string(const Value& object, std::string_view key) const { return decoded(field(object, key), key); }
  std::vector<std::string> strings(const Value& object, std::string_view key) const;
  /// Nothing if `object` lacks the key.
  std::optional<std::int64_t> number(const Value& object, std::string_view key) const;

  [[noreturn]] void damaged(std::string_view how) const;
  [[noreturn]] void bad_field(std::string_view key) const;

 private:
  std::string decoded(const Value& value, std::string_view key) const;

  std::string_view bytes_;
  std::string_view name_;
  Value root_;
  std::int64_t version_ = 0;
};

}  // namespace rpathfix::journal
