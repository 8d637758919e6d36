#include "base/text.h"

#include <algorithm>
#include <charconv>

namespace rpathfix::text {

std::string lower(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) c = lower(c);
  return lowered;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n\v\f";
  const std::size_t first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  if (from.empty()) return std::string(text);
  std::string replaced;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    replaced.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return replaced.append(text);
}

std::string replace_words(std::string_view text,
                          const std::function<std::string(std::string_view word, std::string_view previous)>& change) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; };
  std::string changed;
  changed.reserve(text.size());
  for (std::string_view previous; !text.empty();) {
    const std::string_view word(text.begin(), std::ranges::find_if(text, is_space));
    if (!word.empty()) {
      changed += change(word, previous);
      previous = word;
    }
    changed += text.substr(word.size(), 1);
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return changed;
}

std::optional<std::string> percent_decoded(std::string_view encoded) {
  std::string bytes;
  for (std::size_t i = 0; i < encoded.size(); ++i) {
    if (encoded[i] != '%') {
      bytes += encoded[i];
      continue;
    }
    const std::optional<std::uint32_t> byte = to_number(encoded.substr(i + 1, 2), 16);
    i += 2;
    if (!byte || i >= encoded.size()) return std::nullopt;
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

std::optional<std::uint32_t> to_number(std::string_view digits, int base) {
  std::uint32_t number = 0;
  const char* const begin = digits.data();
  const char* const end = begin + digits.size();
  const auto [stop, error] = std::from_chars(begin, end, number, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  return number;
}

std::string count(std::size_t number, std::string_view noun) {
  return std::to_string(number).append(" ").append(noun).append(number == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& items, std::size_t most) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  const std::size_t shown = items.size() > most ? most - 1 : items.size() - 1;
  const std::vector<std::string> first(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(shown));
  const std::string last = items.size() > most ? std::to_string(items.size() - shown) + " more" : items.back();
  return join(first, ", ") + " and " + last;
}

}  // namespace rpathfix::text
