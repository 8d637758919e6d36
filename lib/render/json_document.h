#pragma once

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include <boost/json/value.hpp>

/// What every JSON document is made of.
namespace rpathfix {

using Json = boost::json::value;
using JsonFields = std::initializer_list<std::pair<boost::json::string_view, boost::json::value_ref>>;

/// A path or a name, which a program may hand back. It keeps its bytes until json_line().
Json json_text(const std::string& text);
Json json_words(const std::vector<std::string>& words);

/// Text for people. Bytes that are not UTF-8 are lost.
Json json_sentence(const std::string& text);
Json json_sentences(const std::vector<std::string>& sentences);

template <typename Item>
Json json_list(const std::vector<Item>& items, Json (*convert)(const Item&)) {
  boost::json::array list;
  list.reserve(items.size());
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

Json json_object(JsonFields fields);

/// It has only the `schema`.
boost::json::object empty_document();

/// One line of valid JSON, with the field `exact_bytes` if some text is not UTF-8.
std::string json_line(boost::json::object document);
std::string json_document(JsonFields fields);

}  // namespace rpathfix
