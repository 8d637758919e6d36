#include "dyld/search/load_path.h"

#include "base/path.h"

namespace rpathfix::dyld {

std::optional<std::string_view> after_prefix(std::string_view path, std::string_view prefix) {
  if (!path.starts_with(prefix)) return std::nullopt;
  const std::string_view rest = path.substr(prefix.size());
  return rest.empty() || rest.starts_with('/') ? std::optional(rest) : std::nullopt;
}

std::string beside(std::string_view image, std::string_view rest) {
  return std::string(image.substr(0, image.rfind('/'))).append(rest);
}

std::string below_rpath(std::string_view rpath, std::string_view tail) {
  return std::string(rpath).append(rpath.ends_with('/') ? "" : "/").append(tail);
}

SearchName search_name(std::string_view load_path, const Elements& suffixes) {
  const std::string_view leaf = path::leaf(load_path);
  const std::size_t dot = load_path.rfind(".framework/");
  if (dot == std::string_view::npos) return {leaf};
  const std::string_view name = path::leaf(load_path.substr(0, dot));
  const bool has_suffix =
      suffixes.size() == 1 && leaf.starts_with(name) && leaf.substr(name.size()) == suffixes.front().text;
  if (leaf != name && !has_suffix) return {leaf};
  return {load_path.substr(dot - name.size()), true};
}

std::string with_suffix(std::string_view path, std::string_view suffix) {
  const std::string_view leaf = path::leaf(path);
  const std::size_t dot = leaf.rfind('.');
  const std::size_t extension = dot == std::string_view::npos ? 0 : leaf.size() - dot;
  return std::string(path).insert(path.size() - extension, suffix);
}

}  // namespace rpathfix::dyld
