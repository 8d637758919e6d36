// Every cure passes here, whatever its source. A change of packages is resolved against the builds on this disk, laid
// over the environment and simulated. An edit of a file that is here comes only from repair's verifier. What passes is
// `simulated`, what fails is dropped, and what cannot be tried keeps the basis that its source gave. order.cpp has the
// rest of the class.
#include "cure/proof.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "diagnose/names.h"
#include "env/library_name.h"

namespace rpathfix::cure {
namespace {

using installers::Refetch;

std::string subdir_of(const diagnose::Finding& finding) {
  const diagnose::PackageEvidence& packages = finding.packages;
  if (!packages.mismatch.wanted_subdir.empty()) return packages.mismatch.wanted_subdir;
  if (!finding.faults.empty() && !finding.faults.front().arch.empty())
    return diagnose::subdir_for(finding.faults.front().arch);
  return packages.owner == nullptr ? "" : packages.owner->subdir;
}

bool is_named_in(const Specs& specs, const std::string& name) {
  return std::ranges::count(specs, name, &Spec::name) > 0;
}

/// Two sources may spell one install in two ways.
bool installs_the_same(const Cure& cure, const Cure& other) {
  const auto* ours = cure.find<installers::Install>();
  const auto* theirs = other.find<installers::Install>();
  if (ours == nullptr || theirs == nullptr || cure.actions.size() != other.actions.size()) return false;
  const auto is_same_build = [](const Spec& a, const Spec& b) { return a.build && a.text == b.text; };
  return cure.purpose == other.purpose || std::ranges::equal(ours->specs, theirs->specs, is_same_build);
}

}  // namespace

Proof::Proof(PackageSimulator& simulator, const std::vector<diagnose::Finding>& findings, const Options& options,
             bool simulates_reinstall)
    : machine_(simulator.env().machine()),
      simulator_(&simulator),
      findings_(&findings),
      options_(&options),
      home_(&simulator.site_of(*chief().packages.home)),
      target_(chief().packages.conda_home == nullptr ? nullptr : &simulator.site_of(*chief().packages.conda_home)),
      subdir_(subdir_of(chief())),
      simulates_reinstall_(simulates_reinstall) {
  for (const diagnose::Finding& finding : findings) requests_.merge(request_ids_of(env(), finding));
}

bool Proof::offer(Cure cure) {
  const auto* edit = cure.find<installers::EditFiles>();
  const auto* refetch = cure.find<Refetch>();
  if (edit != nullptr && machine_.disk().resolve(edit->files.front())) return false;
  if (has_disk() && cure.find<installers::Install>() != nullptr && !try_install(cure)) return false;
  if (has_disk() && refetch != nullptr && refetch->goal == Refetch::Goal::same_files && !try_reinstall(cure))
    return false;
  if (cure.find<installers::LinkToCopy>() != nullptr && !simulator_->keeps_loading(cure.actions)) return false;
  return take(std::move(cure));
}

void Proof::offer_proved_edits() {
  const repair::PrintedEdits edits = simulator_->edits().of(chief());
  if (!edits.refusal.empty() && refusal_.empty()) refusal_ = edits.refusal;
  if (edits.steps.empty()) return;
  Cure cure{.purpose = fmt::format("{} (an edit, which cannot be undone{})", edits.purpose,
                                   edits.risk.empty() ? "" : "; " + edits.risk),
            .basis = Basis::simulated};
  for (const repair::Step& step : edits.steps) {
    auto* last = cure.actions.empty() ? nullptr : &std::get<installers::EditFiles>(cure.actions.back());
    if (last != nullptr && last->edits == step.edits) {
      last->files.push_back(step.path);
    } else {
      cure.actions.emplace_back(installers::EditFiles{{step.path}, step.edits, options_->sysroot});
    }
  }
  take(std::move(cure));
}

bool Proof::try_install(Cure& cure) {
  if (target_ == nullptr) return false;
  auto install = std::get<installers::Install>(cure.actions.back());
  Specs& specs = install.specs;
  std::erase_if(specs, [&](const Spec& one) {
    const std::optional<env::MatchSpec> spec = one.parsed();
    const Package* installed = spec ? env::installed_package(target(), spec->name) : nullptr;
    return !spec || (installed != nullptr && spec->matches(*installed));
  });
  if (specs.empty()) return false;

  const bool must_pass = cure.basis == Basis::simulated;
  const Resolution resolution = resolved(specs);
  if (must_pass && (!resolution.is_complete || !resolution.conflicts.empty())) return false;
  if (!resolution.conflicts.empty()) {
    const env::Requirement& conflict = resolution.conflicts.front();
    return refuse(specs, conflict.of == nullptr
                             ? "conflicts with the pin " + conflict.text
                             : fmt::format("conflicts with {}, which requires {}", conflict.of->name, conflict.text));
  }
  // An overlay shows nothing of a record that is set aside first.
  const Effect effect = cure.actions.size() == 1 ? effect_of(resolution) : Effect::undecided;
  if (must_pass && effect > Effect::uncovers) return false;
  if (effect == Effect::fails) return refuse(specs, "fails in simulation");
  if (const Words losers = resolution.has_wanted_files ? Words() : files_losing_library(specs); !losers.empty())
    return refuse(specs, "would take its library away from " + text::listed(diagnose::everyday_names(losers)));

  cure.leaves_errors = effect == Effect::uncovers;
  if (effect <= Effect::uncovers) {
    cure.basis = Basis::simulated;
    // The command names all that was simulated, so that the solver picks nothing else.
    append(specs, resolution.dependencies);
  }
  if (!chief().packages.mismatch.subdir_setting.empty()) install.subdir = subdir_;
  cure.actions.back() = std::move(install);
  prepare_for(resolution, cure);

  const auto looks_there = [&](const dyld::Attempt& attempt) {
    return path::is_within(path::normalize(attempt.path), target().prefix());
  };
  const bool brings_new_library = chief().packages.absence.supplier && chief().packages.mismatch.provider == nullptr;
  const bool leads_elsewhere = !chief().evidence.requester.empty() && !chief().faults.empty() &&
                               std::ranges::none_of(chief().faults.front().attempts, looks_there);
  if (effect == Effect::needs_repair || (effect == Effect::undecided && brings_new_library && leads_elsewhere)) {
    cure.purpose += ", and lead the search to it";
    installers::RunFix fix = run_fix();
    fix.is_unsafe = env().environment().venv().has_value();
    cure.actions.emplace_back(std::move(fix));
  }
  return true;
}

bool Proof::try_reinstall(Cure& cure) {
  auto& refetch = std::get<Refetch>(cure.actions.back());
  Specs specs;
  for (const Package& package : refetch.packages) {
    if (is_conda_package(&package)) specs.push_back(Spec::exactly(package));
  }
  const bool must_pass = cure.basis == Basis::simulated;
  if (specs.empty() || target_ == nullptr) return !must_pass;
  if (!simulates_reinstall_) {
    prepare_for(
        {.transaction = {.unseen = refetch.packages}, .damaged_folders = chief().packages.at_fault.damaged_caches},
        cure);
    return !must_pass;
  }
  const Resolution resolution = resolved(specs);
  const Effect effect = specs.size() == refetch.packages.size() ? effect_of(resolution) : Effect::undecided;
  if (effect > Effect::undecided || (must_pass && effect > Effect::uncovers)) return false;
  // An overlay shows nothing of a wheel that is uninstalled first.
  cure.leaves_errors = effect == Effect::uncovers;
  if (effect <= Effect::uncovers && cure.actions.size() == 1) cure.basis = Basis::simulated;
  const auto is_own_copy = [](const package::LocalPackage& local, const Spec& spec) {
    return std::ranges::count(spec.build->cache_folders, local.folder) > 0;
  };
  refetch.is_cached = resolution.has_wanted_files && resolution.damaged_folders.empty() &&
                      std::ranges::equal(resolution.transaction.link, specs, is_own_copy);
  prepare_for(resolution, cure);
  return true;
}

Resolution Proof::resolved(const Specs& specs) const {
  return resolve(target(), simulator_->packages_for(target()), simulator_->requirements_of(target()), specs, subdir_,
                 chief().packages.cause.revision);
}

Effect Proof::effect_of(const Resolution& resolution) const {
  if (!resolution.has_wanted_files) return Effect::undecided;
  const Effect effect = simulator_->judge(target(), resolution.transaction, requests_);
  return effect <= Effect::uncovers && !resolution.is_complete ? Effect::undecided : effect;
}

Words Proof::files_losing_library(const Specs& specs) const {
  Words files;
  for (const diagnose::Finding& finding : findings()) {
    const diagnose::Evidence& evidence = finding.evidence;
    const Package* provider = finding.packages.mismatch.provider;
    if (provider == nullptr || !is_named_in(specs, provider->name) ||
        env::name_match(evidence.library, evidence.candidate) != env::NameMatch::other_version)
      continue;
    for (const std::string& file : simulator_->users_of(target(), evidence.candidate)) {
      const Package* owner = env().owner(file);
      if (owner == nullptr || !is_named_in(specs, owner->name)) files.push_back(file);
    }
  }
  return files;
}

Words Proof::packages_in_the_way(const Specs& specs) const {
  Words names;
  for (const env::Requirement& conflict : resolved(specs).conflicts) {
    if (conflict.of != nullptr && env::installed_package(target(), conflict.of->name) == conflict.of)
      names.push_back(conflict.of->name);
  }
  for (const std::string& file : files_losing_library(specs)) {
    if (const Package* owner = env().owner(file)) names.push_back(owner->name);
  }
  return names;
}

/// Just before the cure's last action.
void Proof::prepare_for(const Resolution& resolution, Cure& cure) const {
  const package::Transaction& transaction = resolution.transaction;
  const auto is_python = [](const package::LocalPackage& local) { return local.package.name == "python"; };
  const bool links_python = std::ranges::count(transaction.unseen, "python", &Package::name) > 0 ||
                            std::ranges::any_of(transaction.link, is_python);
  const bool cannot_start = links_python && python_cannot_start(machine_, target());
  const installers::Prepare prepare = {resolution.damaged_folders, cannot_start && installers::needs_python(*target_)};
  if (!prepare.empty()) cure.actions.emplace(cure.actions.end() - 1, prepare);
}

bool Proof::refuse(const Specs& specs, const std::string& reason) {
  if (refusal_.empty()) refusal_ = fmt::format("installing {} {}", in_words(specs), reason);
  return false;
}

installers::RunFix Proof::run_fix() const {
  using installers::operator+;
  const diagnose::Diagnosis& diagnosis = simulator_->diagnosis();
  return {env().prefix(), installers::flags_for(*options_) + diagnosis.fix_arguments.value_or(Words()) +
                              diagnosis.scope.paths + diagnosis.scope.names};
}

void Proof::spell(Cure& cure) const {
  const installers::Site& site = cure.find<installers::Install>() != nullptr ? *target_ : *home_;
  cure.spelling = installers::spell(site, cure.actions);
  cure.spelling.is_transaction &= !has_disk() || site.prefix() == env().prefix();
  cure.client_damage = site.damage();
  if (!cure.spelling.purpose.empty()) cure.purpose = cure.spelling.purpose;
}

bool Proof::take(Cure cure) {
  spell(cure);
  const Words by_hand = cure.spelling.by_hand;
  const Cure::Kind kind = cure.kind;
  const auto is_same = [&](const Cure& other) {
    if (cure.basis >= other.basis && installs_the_same(cure, other)) return true;
    return other.spelling.steps == cure.spelling.steps && (!cure.actions.empty() || other.purpose == cure.purpose);
  };
  const bool is_spelt = cure.actions.empty() || !cure.spelling.steps.empty();
  if (is_spelt && std::ranges::none_of(cures_, is_same)) cures_.push_back(std::move(cure));
  for (const std::string& purpose : by_hand) {
    if (std::ranges::count(cures_, purpose, &Cure::purpose) == 0) cures_.push_back({.purpose = purpose, .kind = kind});
  }
  return is_spelt || !by_hand.empty();
}

bool Proof::has_sound_cure() const {
  return std::ranges::any_of(cures_, [](const Cure& cure) {
    return cure.basis != Basis::likely && !cure.actions.empty() && cure.find<installers::EditFiles>() == nullptr;
  });
}

}  // namespace rpathfix::cure
