#include "env/records/requirements.h"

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
  return environment.packages().requirers_of(package).empty();
}

// The search goes down from all that the user asked for at once, so that one serves every package.
RequestChains::RequestChains(const Environment& environment) {
  const Packages& packages = environment.packages();
  std::unordered_map<const Package*, std::vector<const Package*>> needs;
  std::vector<const Package*> queue;
  for (const Package* package : packages.all()) {
    for (const Package* requirer : packages.requirers_of(*package)) needs[requirer].push_back(package);
    if (is_requested(environment, *package) && next_.emplace(package, nullptr).second) queue.push_back(package);
  }
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const Package* needed : needs[queue[i]]) {
      if (next_.emplace(needed, queue[i]).second) queue.push_back(needed);
    }
  }
}

const Package* RequestChains::next(const Package& package) const {
  const auto found = next_.find(&package);
  return found == next_.end() ? nullptr : found->second;
}

std::vector<const Package*> RequestChains::from(const Package& package) const {
  std::vector<const Package*> chain;
  for (const Package* link = next(package); link != nullptr; link = next(*link)) chain.push_back(link);
  return chain;
}

}  // namespace rpathfix::env
