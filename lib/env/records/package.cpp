#include "env/records/package.h"

#include <algorithm>

#include "base/text.h"
#include "env/formats/reading.h"

namespace rpathfix::env {

std::string Package::spec_for(std::string_view dependency) const {
  const auto found = std::ranges::find_if(
      specs, [&](const std::string& spec) { return same_package_name(name_in_spec(spec), dependency); });
  return found == specs.end() ? std::string() : *found;
}

std::optional<Dist> Dist::parse(std::string_view text) {
  const std::size_t second = text.rfind('-');
  if (second == std::string_view::npos) return std::nullopt;
  const std::size_t first = text.substr(0, second).rfind('-');
  if (first == std::string_view::npos || first == 0 || first + 1 == second) return std::nullopt;
  return Dist{std::string(text.substr(0, first)), std::string(text.substr(first + 1, second - first - 1)),
              std::string(text.substr(second + 1))};
}

std::string name_in_spec(std::string_view spec) {
  spec = text::trim(spec);
  spec = spec.substr(0, spec.find_first_of(" \t=<>!~[(;@"));
  return std::string(spec.substr(spec.rfind(':') + 1));
}

std::string canonical_name(std::string_view name) {
  std::string canonical = text::lower(name);
  std::ranges::replace_if(canonical, [](char c) { return c == '_' || c == '.'; }, '-');
  return canonical;
}

bool may_be_same_project(std::string_view a, std::string_view b) {
  const auto core_of = [](std::string_view name) {
    const std::string canonical = canonical_name(name);
    std::string core;
    for (const std::string_view word : text::split(canonical, '-')) {
      if (!is_one_of(word, {"py", "python", "base", "core", "cpu", "headless", "binary", "contrib"})) core += word;
    }
    return core.starts_with("py") ? core.substr(2) : core;
  };
  return same_package_name(a, b) || (!core_of(a).empty() && core_of(a) == core_of(b));
}

}  // namespace rpathfix::env
