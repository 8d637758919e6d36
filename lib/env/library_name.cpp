#include "env/library_name.h"

#include <vector>

#include <fmt/format.h>

#include "base/folding.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"

namespace rpathfix::env {
namespace {

bool is_number(std::string_view part) { return !part.empty() && text::is_digit(part.front()); }

/// Where a version starts in the part before the first dot, and where the stem ends. Most digits there belong to
/// the name, as in libxml2, libhdf5 and libsqlite3, unless a hyphen sets them apart.
std::pair<std::string_view, std::string_view> split_first_part(std::string_view part) {
  const std::size_t digits = part.find_last_not_of("0123456789_") + 1;
  const std::string_view name = part.substr(0, digits);
  const std::string_view number = part.substr(digits);
  if (!is_number(number)) return {part, {}};
  if (is_one_of(name, {"libpython", "libpng", "libtcl", "libtk", "libboost_python", "libboost_numpy"})) {
    return {name, number};
  }
  if (name.ends_with("-r")) return {name.substr(0, name.size() - 2), number};  // libopenblasp-r0.3.17
  // libpcre2-8 and libpcre2-16 are for characters of different widths.
  if (name.size() > 1 && name.ends_with('-') && name != "libpcre2-") return {name.substr(0, name.size() - 1), number};
  return {part, {}};
}

}  // namespace

LibraryName LibraryName::of(std::string_view path) {
  const std::vector<std::string_view> parts = text::split(path::leaf(path), '.');
  const auto [name, number] = split_first_part(parts.front());
  std::vector<std::string_view> names = {name};
  std::vector<std::string_view> numbers;
  if (!number.empty()) numbers.push_back(number);
  for (std::size_t i = 1; i < parts.size(); ++i) {
    if (!is_one_of(parts[i], {"dylib", "so", "bundle"})) (is_number(parts[i]) ? numbers : names).push_back(parts[i]);
  }
  return {text::join(names, "."), text::replace_all(text::join(numbers, "."), "_", ".")};
}

std::string mac_library_name(std::string_view name) {
  if (name.empty() || text::contains(name, "/") || name.ends_with(".dylib")) return std::string(name);
  const std::string_view start = name.starts_with("lib") ? "" : "lib";
  if (const std::size_t so = name.find(".so"); so != std::string_view::npos) {
    return fmt::format("{}{}{}.dylib", start, name.substr(0, so), name.substr(so + 3));
  }
  if (name.ends_with(".dll")) name.remove_suffix(4);
  // Windows puts the number after a hyphen.
  const std::size_t hyphen = name.find_last_not_of("0123456789");
  if (hyphen != std::string_view::npos && name[hyphen] == '-') name = name.substr(0, hyphen);
  return fmt::format("{}{}.dylib", start, name);
}

NameMatch name_match(std::string_view a, std::string_view b) {
  const LibraryName first = LibraryName::of(a);
  const LibraryName second = LibraryName::of(b);
  if (!text::equal_folded(first.stem, second.stem)) return NameMatch::unrelated;
  if (first.version.empty() != second.version.empty()) return NameMatch::unnumbered;
  const std::string one = first.version + ".";
  const std::string other = second.version + ".";
  return one.starts_with(other) || other.starts_with(one) ? NameMatch::same_version : NameMatch::other_version;
}

}  // namespace rpathfix::env
