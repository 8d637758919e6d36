#include "base/escape.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/secrets.h"
#include "base/text.h"
#include "base/unicode.h"

namespace rpathfix::escape {
namespace {

bool acts_on_terminal(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
  const bool reorders_text = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return control || reorders_text;
}

std::string without_controls(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const unicode::Character character = unicode::first_character(text);
    const std::string_view bytes = text.substr(0, std::max<std::size_t>(character.size, 1));
    if (character.size == 0 || acts_on_terminal(character.code)) {
      for (const char byte : bytes) shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    } else {
      shown += bytes;
    }
    text.remove_prefix(bytes.size());
  }
  return shown;
}

}  // namespace

std::string for_terminal(std::string_view text) { return without_controls(hide_secrets(text)); }

std::string for_json(std::string_view text) { return as_utf8(hide_secrets(text)); }

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t size = static_cast<unsigned char>(text.front()) < 0x80 ? 1 : unicode::first_character(text).size;
    if (size == 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

std::string as_utf8(std::string_view text) {
  std::string valid;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t size = unicode::first_character(rest).size;
    valid += size == 0 ? "\xEF\xBF\xBD" : rest.substr(0, size);
    rest.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return valid;
}

std::string for_shell(std::string_view word) {
  const auto plain = [](char c) {
    return text::is_digit(c) || (text::lower(c) >= 'a' && text::lower(c) <= 'z') ||
           text::contains("_-./:@%+,=", {&c, 1});
  };
  // zsh expands a leading '='.
  if (!word.empty() && word.front() != '=' && std::ranges::all_of(word, plain)) return std::string(word);
  if (without_controls(word) == word) return "'" + text::replace_all(word, "'", "'\\''") + "'";
  return "$'" + without_controls(text::replace_all(text::replace_all(word, "\\", "\\\\"), "'", "\\'")) + "'";
}

std::string command(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), for_shell);
  return text::join(quoted, " ");
}

}  // namespace rpathfix::escape
