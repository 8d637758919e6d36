// All output passes through here, and most of it is paths, which must come out as they went in: /Users/t/conda holds no
// token, and icu4c@74 no password. So the text is taken a word at a time, and a word changes only where it has the
// shape of a URL, or stands where a channel or a secret is expected. A channel needs no scheme, and mamba spells one as
// folders of its cache: pkgs/https/HOST/PATH.
#include "base/secrets.h"

#include <algorithm>
#include <array>

#include "base/path.h"
#include "base/text.h"

namespace rpathfix {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view stars = "***";
constexpr std::string_view opening_marks = "'\"`([<";
constexpr std::string_view closing_marks = "'\"`)]>,";

bool is_ascii_letter(char c) { return text::lower(c) >= 'a' && text::lower(c) <= 'z'; }

bool is_in_host_name(char c) { return is_ascii_letter(c) || text::is_digit(c) || c == '.' || c == '-'; }

/// "pkgs.example", "10.0.0.1" or "nas:8080", but not the "3.9" of python@3.9 or the "rpath" of @rpath.
bool starts_with_host(std::string_view text) {
  const std::string_view host(text.begin(), std::ranges::find_if_not(text, is_in_host_name));
  const std::string_view rest = text.substr(host.size());
  const std::size_t dot = host.rfind('.');
  if (host.empty()) return false;
  if (host == "localhost" || (rest.size() > 1 && rest[0] == ':' && text::is_digit(rest[1]))) return true;
  if (dot == nowhere || dot + 1 == host.size()) return false;
  return std::ranges::all_of(host.substr(dot + 1), is_ascii_letter) || std::ranges::count(host, '.') == 3;
}

/// An option, or a variable in capitals. A spec such as tokenizers=0.13 is neither.
bool names_a_secret(std::string_view name) {
  static constexpr std::array signs = {"token", "passw", "secret", "credential", "api-key", "api_key", "apikey"};
  const auto is_in_variable = [](char c) { return (c >= 'A' && c <= 'Z') || text::is_digit(c) || c == '_'; };
  if (!name.starts_with("--") && !std::ranges::all_of(name, is_in_variable)) return false;
  const std::string lowered = text::lower(name);
  return std::ranges::any_of(signs, [&](std::string_view sign) { return text::contains(lowered, sign); });
}

/// Stars, and then the quotes and punctuation that end the word.
std::string stars_for(std::string_view value) {
  return std::string(stars).append(value.substr(value.find_last_not_of("'\"`)]>,.:") + 1));
}

/// The @ that ends the user and password of a URL without its scheme. A password may hold a slash that nobody escaped,
/// but a path may hold an @ too, as before git's revision.
std::size_t end_of_credentials(std::string_view url) {
  const std::string_view authority = url.substr(0, url.find('/'));
  std::size_t end = authority.rfind('@');
  if (end == nowhere ? authority.find(':') == nowhere || starts_with_host(authority)
                     : starts_with_host(url.substr(end + 1))) {
    return end;
  }
  for (std::size_t at = url.find('@', authority.size()); at != nowhere; at = url.find('@', at + 1)) {
    if (end == nowhere || starts_with_host(url.substr(at + 1))) end = at;
    if (starts_with_host(url.substr(at + 1))) break;
  }
  return end;
}

std::string without_tokens(std::string_view folders) {
  std::string shown;
  bool is_token = false;
  for (const std::string_view name : text::split(folders, '/')) {
    if (is_token && !name.empty()) {
      shown.append(stars).append(
          name.substr(std::min({name.find_first_of(closing_marks), name.find("::"), name.size()})));
    } else {
      shown += name;
    }
    shown += '/';
    is_token = name == "t" || name == "token";
  }
  shown.pop_back();
  return shown;
}

/// `url` starts after its scheme.
std::string hidden_in_url(std::string_view url) {
  std::string shown;
  if (const std::size_t at = end_of_credentials(url); at != nowhere) {
    // git is every ssh server's user, and pip fills in a variable itself.
    const std::string_view credentials = url.substr(0, at);
    const auto is_variable = [](std::string_view part) { return part.starts_with("${") && part.ends_with('}'); };
    const bool is_open = credentials == "git" || std::ranges::all_of(text::split(credentials, ':'), is_variable);
    shown = is_open ? credentials : stars;
    url.remove_prefix(at);
  }
  const std::size_t query = url.find('?');
  shown += without_tokens(url.substr(0, query));
  return query == nowhere ? shown : shown + "?" + stars_for(url.substr(query + 1));
}

/// A list may put several URLs in one word.
std::string hidden_in_urls(std::string_view word) {
  std::string shown;
  for (std::size_t scheme = word.find("://"); scheme != nowhere; scheme = word.find("://")) {
    shown += word.substr(0, scheme + 3);
    word.remove_prefix(scheme + 3);
    std::string_view url = word.substr(0, word.find("://"));
    while (url.size() < word.size() && !url.empty() && is_ascii_letter(url.back())) url.remove_suffix(1);
    shown += shown.ends_with("file://") ? std::string(url) : hidden_in_url(url);
    word.remove_prefix(url.size());
  }
  return shown.append(word);
}

std::string hidden_in_path(std::string_view folders) {
  const std::size_t scheme = std::min(folders.find("/https/"), folders.find("/http/"));
  const std::size_t host = scheme == nowhere ? folders.size() : folders.find('/', scheme + 1) + 1;
  if (!starts_with_host(folders.substr(host))) return std::string(folders);
  return std::string(folders.substr(0, host)) + without_tokens(folders.substr(host));
}

/// Whether a word with no scheme is a channel or a URL all the same.
bool lacks_only_scheme(std::string_view word) {
  if (word.starts_with('@')) return false;
  const std::size_t at = word.rfind('@');
  const bool has_password = at != nowhere && word.find(':') < std::min(at, word.find('/'));
  if (has_password && starts_with_host(word.substr(at + 1))) return true;
  const std::size_t slash = word.find('/');
  const std::size_t colons = word.rfind("::");
  if (colons != nowhere && (slash < colons || (has_password && at < colons))) return true;
  // A folder in site-packages may have a dot too, but a channel's path ends in no file.
  const bool ends_in_binary = text::contains(path::leaf(word), ".so") || text::contains(word, ".dylib");
  return slash != nowhere && starts_with_host(word) && (at == nowhere || has_password) && !ends_in_binary;
}

std::string hidden_in_word(std::string_view word, std::string_view previous) {
  if (previous.starts_with("--") && !text::contains(previous, "=") && names_a_secret(previous)) return stars_for(word);
  std::size_t start = std::min(word.find_first_not_of(opening_marks), word.size());
  bool is_channel = previous == "-c" || previous == "--channel";
  if (const std::size_t equals = word.find_first_of("=:/", start); equals != nowhere && word[equals] == '=') {
    const std::string_view name = word.substr(start, equals - start);
    start = equals + 1;
    if (names_a_secret(name)) return std::string(word.substr(0, start)) + stars_for(word.substr(start));
    is_channel = name == "--channel";
  }
  if (text::contains(word, "://")) return hidden_in_urls(word);
  const std::string_view value = word.substr(start);
  const bool is_url = !value.starts_with('/') && (is_channel || lacks_only_scheme(value));
  return std::string(word.substr(0, start)) + (is_url ? hidden_in_url(value) : hidden_in_path(value));
}

/// One word with no sign of a URL or a setting, as nearly every string of an answer is.
bool is_plain_name_or_path(std::string_view text) {
  // With no early exit, the compiler tests many bytes at once.
  unsigned char has_sign = 0;
  for (const char c : text) has_sign |= static_cast<unsigned char>(c) <= ' ' || c == ':' || c == '=' ? 1U : 0U;
  return has_sign == 0 && !text::contains(text, text.starts_with('/') ? "/http" : "/");
}

}  // namespace

std::string hide_secrets(std::string_view text) {
  if (is_plain_name_or_path(text)) return std::string(text);
  const bool is_header = text::contains(text, "uthorization") || text::contains(text, "AUTHORIZATION");
  return text::replace_words(text, [&](std::string_view word, std::string_view previous) {
    // A client may print the headers of a request that failed. But a folder may be called "Visual Basic Tools".
    const bool is_credential = (previous == "Basic" || previous == "Bearer") && text::lower(word) != word &&
                               (is_header || (previous == "Bearer" && !text::contains(word, "/")));
    return is_credential ? stars_for(word) : hidden_in_word(word, previous);
  });
}

}  // namespace rpathfix
