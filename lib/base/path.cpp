#include "base/path.h"

#include <algorithm>

#include "base/folding.h"
#include "base/text.h"

namespace rpathfix::path {

std::string_view leaf(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view parent(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {};
  return path.substr(0, std::max<std::size_t>(slash, 1));
}

std::string join(std::string_view folder, std::string_view rest) {
  std::string joined;
  joined.reserve(folder.size() + rest.size() + 1);
  joined += folder;
  if (!folder.empty() && !folder.ends_with('/') && !rest.empty()) joined += '/';
  joined += rest;
  return joined;
}

std::vector<std::string_view> components(std::string_view path) {
  std::vector<std::string_view> names = text::split(path, '/');
  std::erase_if(names, [](std::string_view name) { return name.empty() || name == "."; });
  return names;
}

std::string normalize(std::string_view path) {
  const bool is_normal =
      !path.empty() && !path.starts_with('.') && !path.ends_with('/') &&
      std::ranges::adjacent_find(path, [](char a, char b) { return a == '/' && (b == '/' || b == '.'); }) == path.end();
  if (is_normal) return std::string(path);
  std::vector<std::string_view> kept;
  for (const std::string_view name : components(path)) {
    if (name == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (name != ".." || !is_absolute(path)) {
      kept.push_back(name);
    }
  }
  return (is_absolute(path) ? "/" : "") + text::join(kept, "/");
}

bool is_within(std::string_view path, std::string_view folder) {
  return path == folder || below(path, folder).has_value();
}

std::optional<std::string_view> below(std::string_view path, std::string_view folder) {
  if (folder.empty()) return std::nullopt;
  if (folder == "/") folder = {};
  if (path.size() <= folder.size() + 1 || !path.starts_with(folder) || path[folder.size()] != '/') return std::nullopt;
  return path.substr(folder.size() + 1);
}

std::string relative(std::string_view path, std::string_view folder) {
  const std::vector<std::string_view> to = components(path);
  const std::vector<std::string_view> from = components(folder);
  const auto [to_rest, from_rest] = std::ranges::mismatch(to, from);
  std::vector<std::string_view> way(from.end() - from_rest, "..");
  way.insert(way.end(), to_rest, to.end());
  return text::join(way, "/");
}

std::optional<std::string_view> before_tail(std::string_view path, std::string_view tail) {
  std::string_view folder = path;
  for (auto names = std::ranges::count(tail, '/') + 1; names > 0; --names) {
    const std::size_t slash = folder.rfind('/');
    if (slash == std::string_view::npos) return std::nullopt;
    folder = folder.substr(0, slash);
  }
  return text::equal_folded(path.substr(folder.size() + 1), tail) ? std::optional(folder) : std::nullopt;
}

bool is_contained(std::string_view relative_path) {
  const std::vector<std::string_view> names = components(relative_path);
  return !is_absolute(relative_path) && !names.empty() && !text::contains(relative_path, {"\0", 1}) &&
         std::ranges::find(names, "..") == names.end();
}

std::string shortened(std::string_view path, std::string_view prefix) {
  constexpr std::string_view modules = "/site-packages/";
  const std::optional<std::string_view> rest = prefix.empty() ? std::nullopt : below(path, prefix);
  if (!rest) return std::string(path);
  const std::size_t start = path.rfind(modules);
  return std::string(start == std::string_view::npos ? *rest : path.substr(start + modules.size()));
}

}  // namespace rpathfix::path
