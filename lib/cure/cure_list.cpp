#include "cure/cure_list.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/escape.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "diagnose/names.h"
#include "env/library_name.h"

namespace rpathfix::cure {
namespace {

std::string subdir_of(const diagnose::Finding& finding) {
  const diagnose::PackageEvidence& packages = finding.packages;
  if (!packages.wanted_subdir.empty()) return packages.wanted_subdir;
  if (!finding.faults.empty() && !finding.faults.front().arch.empty())
    return diagnose::subdir_for(finding.faults.front().arch);
  return packages.owner == nullptr ? "" : packages.owner->subdir;
}

bool is_named_in(const std::vector<Wanted>& wanted, const std::string& name) {
  return std::ranges::any_of(wanted, [&](const Wanted& one) { return env::name_in_spec(one.spec) == name; });
}

/// Going back comes before going forward, and otherwise the better known comes first.
int rank_of(const Cure& cure) {
  if (cure.basis == Basis::simulated) return cure.goes_forward ? 2 : 0;
  if (cure.basis == Basis::recorded) return cure.goes_back ? 1 : 3;
  return 4;
}

}  // namespace

CureList::CureList(PackageSimulator& simulator, const std::vector<diagnose::Finding>& findings, Words repair_command)
    : simulator_(simulator),
      findings_(findings),
      repair_command_(std::move(repair_command)),
      client_damage_(target() == nullptr ? ClientDamage::none : simulator.client_damage(*target())),
      commands_(*chief().packages.home, env().machine().variables(), client_damage_),
      subdir_(subdir_of(chief())) {
  for (const diagnose::Finding& finding : findings) requests_.merge(request_ids_of(env(), finding));
}

Resolution CureList::resolved(const std::vector<Wanted>& wanted) const {
  return resolve(*target(), local_packages(), wanted, subdir_, chief().packages.revision);
}

Effect CureList::effect_of(const Resolution& resolution) const {
  if (!resolution.has_wanted_files) return Effect::undecided;
  const Effect effect = simulator_.judge(*target(), resolution.transaction, requests_);
  return effect == Effect::cures && !resolution.is_complete ? Effect::undecided : effect;
}

std::vector<std::string> CureList::files_losing_library(const std::vector<Wanted>& wanted) const {
  std::vector<std::string> files;
  for (const diagnose::Finding& finding : findings_) {
    const diagnose::Evidence& evidence = finding.evidence;
    const Package* provider = finding.packages.provider;
    if (provider == nullptr || !is_named_in(wanted, provider->name) ||
        env::name_match(evidence.library, evidence.candidate) != env::NameMatch::other_version)
      continue;
    for (const std::string& file : simulator_.users_of(*target(), evidence.candidate)) {
      const Package* owner = env().owner(file);
      if (owner == nullptr || !is_named_in(wanted, owner->name)) files.push_back(file);
    }
  }
  return files;
}

std::vector<std::string> CureList::packages_in_the_way(const std::vector<Wanted>& wanted) const {
  std::vector<std::string> names;
  for (const env::Requirement& conflict : resolved(wanted).conflicts) {
    if (conflict.of != nullptr && env::installed_package(*target(), conflict.of->name) == conflict.of)
      names.push_back(conflict.of->name);
  }
  for (const std::string& file : files_losing_library(wanted)) {
    if (const Package* owner = env().owner(file)) names.push_back(owner->name);
  }
  return names;
}

void CureList::note_refusal(const std::vector<Wanted>& wanted, const std::string& reason) {
  Words specs;
  for (const Wanted& one : wanted) specs.push_back(one.build ? one.build->name + " " + one.build->version : one.spec);
  if (refusal_.empty()) refusal_ = fmt::format("installing {} {}", text::listed(specs), reason);
}

bool CureList::add_install(Cure cure, std::vector<Wanted> wanted) {
  if (target() == nullptr) return false;
  std::erase_if(wanted, [&](const Wanted& one) {
    const std::optional<env::MatchSpec> spec = env::MatchSpec::parse(one.spec);
    const Package* installed = spec ? env::installed_package(*target(), spec->name) : nullptr;
    return !spec || (installed != nullptr && spec->matches(*installed));
  });
  if (wanted.empty()) return false;

  const bool is_guess = cure.basis == Basis::simulated;
  const Resolution resolution = resolved(wanted);
  if (is_guess && (!resolution.is_complete || !resolution.conflicts.empty())) return false;
  if (!resolution.conflicts.empty()) {
    const env::Requirement& conflict = resolution.conflicts.front();
    note_refusal(wanted, conflict.of == nullptr
                             ? "conflicts with the pin " + conflict.text
                             : fmt::format("conflicts with {}, which requires {}", conflict.of->name, conflict.text));
    return false;
  }
  const Effect effect = effect_of(resolution);
  if (effect == Effect::fails || (is_guess && effect != Effect::cures)) {
    if (!is_guess) note_refusal(wanted, "fails in simulation");
    return false;
  }
  if (const std::vector<std::string> losers = resolution.has_wanted_files ? Words() : files_losing_library(wanted);
      !losers.empty()) {
    note_refusal(wanted,
                 fmt::format("would take its library away from {}", text::listed(diagnose::everyday_names(losers))));
    return false;
  }

  // The command names all that was simulated, so that the solver picks nothing else.
  if (effect == Effect::cures) {
    cure.basis = Basis::simulated;
    append(wanted, resolution.dependencies);
  }
  cure.request = {.subdir = chief().packages.subdir_setting.empty() ? "" : subdir_, .client_damage = client_damage_};
  for (const Wanted& one : wanted) {
    if (std::ranges::count(cure.request.specs, one.spec) == 0) cure.request.specs.push_back(one.spec);
    cure.request.channels.push_back(one.channel);
  }
  cure.preparation = preparation_for(resolution);
  cure.steps = steps_of(cure.preparation, *target());
  append(cure.steps, target_commands().install(cure.request));
  const auto looks_there = [&](const dyld::Attempt& attempt) {
    return path::is_within(path::normalize(attempt.path), target()->prefix());
  };
  const bool leads_elsewhere = !chief().evidence.requester.empty() && !chief().faults.empty() &&
                               std::ranges::none_of(chief().faults.front().attempts, looks_there);
  if (effect == Effect::needs_repair || (effect == Effect::undecided && leads_elsewhere && chief().packages.supplier &&
                                         chief().packages.provider == nullptr)) {
    cure.purpose += ", and lead the search to it";
    cure.steps.push_back(repair_command_);
    if (env().environment().venv()) cure.steps.back().emplace_back("--unsafe");
  }
  add(std::move(cure));
  return true;
}

bool CureList::python_can_start() const {
  const std::string python = path::join(target()->prefix(), "bin/python");
  const macho::Slice* slice = env().machine().slice(python, "");
  return slice != nullptr && !slice->layout.damage;
}

Preparation CureList::preparation_for(const Resolution& resolution) const {
  const package::Transaction& transaction = resolution.transaction;
  const bool links_python = std::ranges::count(transaction.unseen, "python", &Package::name) > 0 ||
                            std::ranges::any_of(transaction.link, [](const package::LocalPackage& local) {
                              return local.package.name == "python";
                            });
  return {resolution.damaged_folders, links_python && !python_can_start() && target_commands().needs_python()};
}

Words CureList::edit_command(Words arguments, const std::vector<std::string>& files) const {
  Words words = {"rpathfix", "edit"};
  const auto sysroot = std::ranges::find(repair_command_, "--sysroot");
  if (sysroot != repair_command_.end()) words.insert(words.end(), sysroot, sysroot + 2);
  append(words, std::move(arguments));
  append(words, files);
  return words;
}

void CureList::add(Cure cure) {
  if (!cure.steps.empty() && std::ranges::count(cures_, cure.steps, &Cure::steps) == 0)
    cures_.push_back(std::move(cure));
}

void CureList::add_by_hand(std::string what, Basis basis) {
  if (std::ranges::count(cures_, what, &Cure::purpose) == 0)
    cures_.push_back({.purpose = std::move(what), .basis = basis});
}

bool CureList::has_sound_cure() const {
  return std::ranges::any_of(cures_,
                             [](const Cure& cure) { return cure.basis != Basis::likely && !cure.steps.empty(); });
}

Cures CureList::finished() && {
  std::ranges::stable_sort(cures_, {}, rank_of);
  const bool is_cured = has_sound_cure();
  Cures cures{.ways = std::move(cures_)};
  if (!refusal_.empty() && !is_cured) {
    cures.remarks.push_back(cures.ways.empty() ? fmt::format("No known command cures this, because {}.", refusal_)
                                               : fmt::format("Note that {}.", refusal_));
  }
  if (std::ranges::any_of(cures.ways, [](const Cure& cure) { return !cure.preparation.damaged_folders.empty(); })) {
    cures.remarks.emplace_back(
        "The copy in the package cache is damaged too. If you move it aside and the download fails, move it back, "
        "since "
        "other environments may link to it.");
  }
  const auto runs = [&](std::string_view program) {
    return std::ranges::any_of(cures.ways, [&](const Cure& cure) {
      return !cure.steps.empty() &&
             std::ranges::count(cure.steps, program, [](const Words& step) { return step.front(); }) > 0;
    });
  };
  const bool stands_in = client_damage_ != ClientDamage::none && target()->client() != Client::micromamba;
  if (stands_in && (runs("conda") || runs("micromamba")))
    cures.remarks.push_back(remark_on(client_damage_, runs("micromamba")));
  if (const Environment& home = *chief().packages.home;
      &home != &env().environment() && home.kind() != env::Kind::python) {
    cures.remarks.push_back(
        fmt::format("The file is part of another environment, {}, so look for a repair there, with `{}`.", home.name(),
                    escape::command({"rpathfix", "fix", "-p", home.prefix()})));
  }
  return cures;
}

}  // namespace rpathfix::cure
