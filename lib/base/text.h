#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rpathfix::text {

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool is_ascii(char c) { return (c & 0x80) == 0; }

inline char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// ASCII letters in lower case; other bytes are kept.
std::string lower(std::string_view text);

/// Without leading and trailing ASCII white space.
std::string_view trim(std::string_view text);

/// Every piece between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

template <typename Range>
std::string join(const Range& pieces, std::string_view separator) {
  std::string joined;
  bool first = true;
  for (const auto& piece : pieces) {
    if (!first) joined += separator;
    joined += piece;
    first = false;
  }
  return joined;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// The text with each word changed, and its white space kept. `change` is also given the word before.
std::string replace_words(std::string_view text,
                          const std::function<std::string(std::string_view word, std::string_view previous)>& change);

/// With the byte that each %XX stands for; nothing if a % has no two digits.
std::optional<std::string> percent_decoded(std::string_view encoded);

/// The number that all of `digits` spells, if it fits. It has no sign or prefix.
std::optional<std::uint32_t> to_number(std::string_view digits, int base = 10);

/// "1 file", "2 files".
std::string count(std::size_t number, std::string_view noun);

/// "a", "a and b", "a, b and c"; past `most`, "a, b and 5 more".
std::string listed(const std::vector<std::string>& items, std::size_t most = 3);

}  // namespace rpathfix::text
