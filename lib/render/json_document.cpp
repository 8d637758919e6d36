// A path may hold any byte, and JSON holds only Unicode. An escape inside the string would be ambiguous beside a name
// that really contains it, and strict parsers refuse half a surrogate pair. So the string gets U+FFFD, and its bytes
// are given apart, in hexadecimal, under the JSON Pointer (RFC 6901) of that string:
//
//     {"schema":1,"images":["/caf\ufffd"],"exact_bytes":{"/images/0":"2f636166e9"}}
#include "render/json_document.h"

#include <fmt/format.h>
#include <boost/json/serialize.hpp>

#include "base/digest.h"
#include "base/escape.h"
#include "base/secrets.h"

namespace rpathfix {
namespace {

/// No field's name holds a character that a pointer would have to escape.
void set_bytes_apart(Json& value, const std::string& pointer, boost::json::object& exact_bytes) {
  if (boost::json::object* fields = value.if_object()) {
    for (auto& field : *fields) set_bytes_apart(field.value(), pointer + "/" + field.key_c_str(), exact_bytes);
  } else if (boost::json::array* items = value.if_array()) {
    for (std::size_t i = 0; i < items->size(); ++i)
      set_bytes_apart((*items)[i], fmt::format("{}/{}", pointer, i), exact_bytes);
  } else if (boost::json::string* text = value.if_string(); text != nullptr && !escape::is_utf8(*text)) {
    exact_bytes[pointer] = to_hex(*text);
    *text = escape::as_utf8(*text);
  }
}

}  // namespace

Json json_text(const std::string& text) { return boost::json::string(hide_secrets(text)); }

Json json_words(const std::vector<std::string>& words) { return json_list(words, json_text); }

Json json_sentence(const std::string& text) { return boost::json::string(escape::for_json(text)); }

Json json_sentences(const std::vector<std::string>& sentences) { return json_list(sentences, json_sentence); }

Json json_object(JsonFields fields) { return boost::json::object(fields); }

boost::json::object empty_document() { return {{"schema", 1}}; }

std::string json_line(boost::json::object document) {
  if (std::string line = boost::json::serialize(document); escape::is_utf8(line)) return std::move(line) + "\n";
  Json whole = std::move(document);
  boost::json::object exact_bytes;
  set_bytes_apart(whole, "", exact_bytes);
  whole.get_object()["exact_bytes"] = std::move(exact_bytes);
  return boost::json::serialize(whole) + "\n";
}

std::string json_document(JsonFields fields) {
  boost::json::object document = empty_document();
  document.insert(fields);
  return json_line(std::move(document));
}

}  // namespace rpathfix
