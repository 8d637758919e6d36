#include "diagnose/headline.h"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "base/text.h"
#include "diagnose/names.h"
#include "env/records/requirements.h"
#include "scan/hosts/languages.h"

namespace rpathfix::diagnose {
namespace {

struct Victim {
  bool is_part_of_python = false;  ///< Such as _ctypes, which nobody installed or imported by that name.
  bool is_unasked = false;
  bool is_program = false;
  std::string name;
  const env::Package* owner = nullptr;
  const env::Environment* home = nullptr;

  auto rank() const { return std::tie(is_part_of_python, is_unasked, is_program, name); }
};

std::vector<Victim> victims_of(const scan::ActivatedEnv& env, const std::vector<std::string>& affected) {
  std::map<std::string, Victim> by_name;
  std::map<const env::Package*, std::vector<std::string>> programs;
  for (const std::string& file : affected) {
    const auto [place, is_new] = by_name.try_emplace(everyday_name(file));
    if (!is_new) continue;
    const env::Package* owner = env.owner(file);
    place->second = {.is_part_of_python = text::contains(file, "/lib-dynload/"),
                     .is_unasked = owner != nullptr && !env::is_requested(env.home_of(file), *owner),
                     .is_program = scan::import_name(file).empty(),
                     .name = place->first,
                     .owner = owner,
                     .home = &env.home_of(file)};
    if (owner != nullptr && place->second.is_program) programs[owner].push_back(place->first);
  }
  // A package is better known than its libraries, or the first few of its many tools.
  for (const auto& [owner, names] : programs) {
    if (names.size() < 2 && !names.front().ends_with(".dylib")) continue;
    Victim package = by_name.at(names.front());
    package.name = owner->name;
    for (const std::string& name : names) by_name.erase(name);
    by_name.try_emplace(owner->name, std::move(package));
  }
  std::vector<Victim> victims;
  victims.reserve(by_name.size());
  for (auto& [name, victim] : by_name) victims.push_back(std::move(victim));
  std::ranges::sort(victims, {}, &Victim::rank);
  return victims;
}

}  // namespace

std::string subject_of_headline(const scan::ActivatedEnv& env, const std::vector<std::string>& affected) {
  const std::vector<Victim> victims = victims_of(env, affected);
  if (victims.empty()) return {};
  const Victim& first = victims.front();
  std::vector<std::string> names;
  for (const Victim& victim : victims) {
    if (victim.is_part_of_python != first.is_part_of_python || victim.is_unasked != first.is_unasked) break;
    names.push_back(victim.name);
  }
  constexpr std::size_t most = 3;
  if (first.is_part_of_python && names.size() > 1) return "several of python's own modules";
  const std::vector<const env::Package*> chain = first.is_unasked && !first.is_part_of_python
                                                     ? env::RequestChains(*first.home).from(*first.owner)
                                                     : std::vector<const env::Package*>();
  return chain.empty() || chain.back()->name == first.name
             ? text::listed(names, most)
             : fmt::format("{}, which {} needs,", first.name, chain.back()->name);
}

}  // namespace rpathfix::diagnose
