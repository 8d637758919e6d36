#include "env/records/requirements.h"

#include <algorithm>
#include <map>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"

namespace rpathfix::env {
namespace {

void add_requirement(std::vector<Requirement>& to, const Package* of, std::string_view text, bool is_constraint) {
  std::optional<MatchSpec> spec = MatchSpec::parse(text);
  if (spec && !spec->name.starts_with("__")) to.push_back({of, std::string(text), std::move(*spec), is_constraint});
}

}  // namespace

std::vector<Requirement> requirements_of(const Package& package) {
  std::vector<Requirement> requirements;
  if (!is_conda_package(&package)) return requirements;
  for (const std::string& text : package.specs) add_requirement(requirements, &package, text, false);
  for (const std::string& text : package.constrains) add_requirement(requirements, &package, text, true);
  return requirements;
}

std::vector<Requirement> all_requirements(const Environment& environment, const std::vector<std::string>& settings) {
  std::vector<Requirement> requirements;
  for (const Package* package : environment.packages().all()) append(requirements, requirements_of(*package));
  const std::string pins = read_text(environment.disk(), path::join(environment.prefix(), "conda-meta/pinned"));
  for (const std::string_view line : LinesOf(pins)) add_requirement(requirements, nullptr, text::trim(line), true);
  for (const std::string& pin : settings) add_requirement(requirements, nullptr, pin, true);
  return requirements;
}

const Package* installed_package(const Environment& environment, std::string_view name) {
  const Package* package = environment.packages().find(name);
  return is_conda_package(package) && package->name == name ? package : nullptr;
}

bool is_violated(const Environment& environment, const Requirement& requirement) {
  const Package* installed = installed_package(environment, requirement.spec.name);
  const bool has_stand_in = installed == nullptr && environment.packages().find(requirement.spec.name) != nullptr;
  return !has_stand_in && !requirement.is_met_by(installed);
}

bool is_requested(const Environment& environment, const Package& package) {
  if (package.was_requested || environment.history().requested().contains(package.name)) return true;
  if (is_conda_package(&package) && !environment.history().requested().empty()) return false;
  // With no word from the history, it is what nothing else needs.
  return std::ranges::none_of(environment.packages().all(),
                              [&](const Package* other) { return !other->spec_for(package.name).empty(); });
}

std::vector<const Package*> chain_to_requested(const Environment& environment, const Package& package) {
  const std::vector<const Package*> all = environment.packages().all();
  std::map<const Package*, const Package*> reached_from = {{&package, nullptr}};
  std::vector<const Package*> queue = {&package};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const Package* other : all) {
      if (other->spec_for(queue[i]->name).empty() || !reached_from.emplace(other, queue[i]).second) continue;
      queue.push_back(other);
      if (!is_requested(environment, *other)) continue;
      std::vector<const Package*> chain;
      for (const Package* link = other; link != &package; link = reached_from.at(link))
        chain.insert(chain.begin(), link);
      return chain;
    }
  }
  return {};
}

}  // namespace rpathfix::env
