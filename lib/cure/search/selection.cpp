#include "cure/search/selection.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "scan/quirks.h"

namespace rpathfix::cure {

Selection Selection::with(const std::string& name, const Package* build) const {
  Selection next = *this;
  next.builds[name] = build;
  next.settled.push_back(name);
  return next;
}

std::string Selection::key() const {
  std::string key = fmt::format("{}", fmt::ptr(uninstalled_wheel));
  for (const auto& [name, build] : builds) key += fmt::format(" {} {}", name, fmt::ptr(build));
  return key;
}

Declarations::Declarations(const env::Environment& environment, const std::vector<std::string>& pins_in_settings)
    : environment_(environment) {
  for (env::Requirement& requirement : env::all_requirements(environment, pins_in_settings)) {
    const std::string name = requirement.spec.name;
    on_name_.emplace(name, std::move(requirement));
  }
}

const Package* Declarations::current(const Selection& selection, const std::string& name) const {
  const auto chosen = selection.builds.find(name);
  return chosen == selection.builds.end() ? installed(name) : chosen->second;
}

bool Declarations::is_new(const Selection& selection, const std::string& name) const {
  return selection.builds.contains(name) && current(selection, name) != installed(name);
}

const std::vector<env::Requirement>& Declarations::requirements_of(const Package& package) const {
  const auto [place, is_new] = of_build_.try_emplace(&package);
  if (is_new) place->second = env::requirements_of(package);
  return place->second;
}

std::vector<const env::Requirement*> Declarations::unmet(const Selection& selection, const std::string& name) const {
  std::vector<const env::Requirement*> found;
  if (!is_new(selection, name)) return found;
  const auto test = [&](const env::Requirement& requirement) {
    const std::string& target = requirement.spec.name;
    const Package* package = current(selection, target);
    const Package* wheel =
        package == nullptr && installed(target) == nullptr ? environment_.packages().find(target) : nullptr;
    const bool has_stand_in =
        (wheel != nullptr && wheel != selection.uninstalled_wheel) ||
        (package == nullptr && scan::has_quirk(target, scan::Quirk::added_to_depends) && installed(target) == nullptr);
    if (!has_stand_in && !requirement.is_met_by(package)) found.push_back(&requirement);
  };
  for (const auto& [other, build] : selection.builds) {
    if (build == nullptr || !is_new(selection, other)) continue;
    for (const env::Requirement& requirement : requirements_of(*build)) {
      if (other == name || requirement.spec.name == name) test(requirement);
    }
  }
  const auto [first, last] = on_name_.equal_range(name);
  for (auto one = first; one != last; ++one) {
    if (one->second.of != nullptr && !is_new(selection, one->second.of->name)) test(one->second);
  }
  return found;
}

const env::Requirement* Declarations::pin_against(const Package& build) const {
  const auto [first, last] = on_name_.equal_range(build.name);
  const auto pin = std::find_if(
      first, last, [&](const auto& one) { return one.second.of == nullptr && !one.second.spec.matches(build); });
  return pin == last ? nullptr : &pin->second;
}

std::vector<env::BuildChange> Declarations::changes_in(const Selection& selection) const {
  std::vector<env::BuildChange> changes;
  for (const auto& [name, build] : selection.builds) {
    env::BuildChange change;
    if (const Package* before = installed(name)) change.before = *before;
    if (build != nullptr) change.after = *build;
    if (change.before || change.after) changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace rpathfix::cure
