#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "dyld/search/overrides.h"

/// The parts of load paths and rpaths, as text.
namespace rpathfix::dyld {

inline constexpr std::string_view at_rpath = "@rpath/";
inline constexpr std::string_view at_loader_path = "@loader_path";
inline constexpr std::string_view at_executable_path = "@executable_path";

/// Whether the path is taken from the working directory.
inline bool is_file_relative(std::string_view path) { return !path.starts_with('/') && !path.starts_with('@'); }

inline bool is_leaf_name(std::string_view path) { return path.find('/') == std::string_view::npos; }

/// What follows @loader_path or @executable_path, which is nothing or starts with a slash.
std::optional<std::string_view> after_prefix(std::string_view path, std::string_view prefix);

/// The folder of `image`, then `rest` as it is written.
std::string beside(std::string_view image, std::string_view rest);

/// An expanded rpath and the rest of a load path, with one slash between them.
std::string below_rpath(std::string_view rpath, std::string_view tail);

/// The part of a load path that is looked for in a list of folders.
struct SearchName {
  std::string_view tail;  ///< The leaf, or a framework's path from NAME.framework on.
  bool is_framework = false;

  std::string in(const Element& folder) const { return folder.text + '/' + std::string(tail); }
};
SearchName search_name(std::string_view load_path, const Elements& suffixes);

/// The path with DYLD_IMAGE_SUFFIX before its extension.
std::string with_suffix(std::string_view path, std::string_view suffix);

}  // namespace rpathfix::dyld
