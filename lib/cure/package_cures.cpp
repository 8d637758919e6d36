#include "cure/package_cures.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "cure/cure_list.h"
#include "cure/edit_cures.h"
#include "cure/other_installer_cures.h"
#include "cure/version_cures.h"
#include "diagnose/names.h"
#include "env/records/direct_url.h"

namespace rpathfix::cure {
namespace {

/// Only those of the environment that the commands are for.
Commands::Packages owners_of(const CureList& cures, const std::vector<std::string>& files) {
  Commands::Packages owners;
  for (const std::string& path : files) {
    const Package* owner =
        &cures.env().home_of(path) == cures.chief().packages.home ? cures.env().owner(path) : nullptr;
    if (owner != nullptr && std::ranges::count(owners, owner) == 0) owners.push_back(owner);
  }
  return owners;
}

/// Whether the file is byte for byte what its package holds, so that the same build would bring it again.
bool is_as_shipped(const CureList& cures, const std::string& path) {
  const scan::ActivatedEnv& env = cures.env();
  const Package* owner = env.disk().resolve_parent(path).is_file() ? env.owner_with_matching_hash(path) : nullptr;
  if (owner == nullptr) return false;
  // For another system or architecture, pip would now pick another wheel.
  const std::optional<dyld::Outcome> outcome = cures.chief().evidence.outcome;
  if (owner->is_wheel()) return outcome != dyld::Outcome::wrong_architecture && outcome != dyld::Outcome::not_macho;
  return std::ranges::all_of(env.owners(path),
                             [](const env::Owner& one) { return one.file.expected_sha256() == one.file.sha256; });
}

/// The steps and basis of installing the same builds again. No steps if that fails in simulation.
Cure reinstall_of(const CureList& cures, const Commands::Packages& owners, Basis basis) {
  std::vector<Wanted> wanted;
  for (const Package* owner : owners) {
    if (!owner->is_wheel()) wanted.push_back(Wanted::exactly(*owner));
  }
  if (wanted.empty() || cures.target() == nullptr)
    return {.steps = cures.commands().reinstall(owners, false),
            .basis = basis,
            .request = cures.commands().request_to_reinstall(owners)};

  const Resolution resolution = cures.resolved(wanted);
  const Effect effect = wanted.size() == owners.size() ? cures.effect_of(resolution) : Effect::undecided;
  const bool is_cached = resolution.has_wanted_files && resolution.damaged_folders.empty() &&
                         std::ranges::equal(resolution.transaction.link, wanted,
                                            [](const package::LocalPackage& local, const Wanted& one) {
                                              return std::ranges::count(one.build->cache_folders, local.folder) > 0;
                                            });
  Steps steps = cures.commands().reinstall(owners, is_cached);
  if (effect > Effect::undecided || steps.empty()) return {};
  Cure cure{.basis = effect == Effect::cures ? Basis::simulated : basis,
            .preparation = cures.preparation_for(resolution),
            .request = cures.commands().request_to_reinstall(owners)};
  cure.steps = steps_of(cure.preparation, *cures.target());
  append(cure.steps, std::move(steps));
  return cure;
}

/// No command is printed for a wheel whose source is gone or unknown.
void reinstall_by_hand(CureList& cures, const Commands::Packages& packages) {
  for (const Package* package : packages) {
    const std::optional<env::DirectUrl> source = env::direct_url_of(cures.env().disk(), *package);
    if (!source || !source->same.empty() || cures.commands().program() == "pixi") continue;
    cures.add_by_hand(
        fmt::format("install {} again from its own source{}, and not by its name, which may be a stranger's",
                    package->name, source->place.empty() ? "" : ", which was " + source->place));
  }
}

void reinstall(CureList& cures) {
  const diagnose::Finding& finding = cures.chief();
  const diagnose::PackageEvidence& packages = finding.packages;
  const auto is_shipped = [&](const std::string& path) { return is_as_shipped(cures, path); };
  if (!packages.may_differ_from_package || std::ranges::all_of(finding.paths, is_shipped)) return;
  const Commands::Packages owners = owners_of(cures, finding.paths);
  if (owners.empty()) return;

  // No record says where a link should point.
  const bool is_link = !cures.env().disk().link_target(finding.path()).empty();
  Cure cure = reinstall_of(cures, owners, is_link ? Basis::likely : Basis::recorded);
  const bool is_explained =
      cures.findings().size() > 1 || (is_link && (packages.revision != nullptr || !packages.violations.empty()));
  if (is_explained && cure.basis != Basis::simulated) return;
  cure.purpose = owners.size() == 1 ? "reinstall " + owners.front()->name : "reinstall their packages";
  cures.add(std::move(cure));
  reinstall_by_hand(cures, owners);
  if (packages.home->client() == Client::pixi_global) {
    cures.add_by_hand(fmt::format("delete {}, and have `pixi global sync` make it again", packages.home->prefix()));
  }
}

/// While two packages claim the file, any other cure lasts only until the next install of either.
void keep_one_owner(CureList& cures) {
  const Package* owner = cures.chief().packages.owner;
  const Package* overwritten = cures.chief().packages.overwritten;
  if (overwritten == nullptr) return;
  if (!owner->is_wheel()) {
    cures.add_by_hand(fmt::format("keep only one of {} and {}, and reinstall that", owner->name, overwritten->name));
    return;
  }
  Steps again = reinstall_of(cures, {overwritten}, Basis::recorded).steps;
  if (again.empty()) return;
  Steps steps = cures.commands().uninstall_wheel(*owner);
  append(steps, std::move(again));
  cures.add({.purpose = "keep only " + diagnose::title_of(*overwritten),
             .steps = std::move(steps),
             .basis = Basis::recorded,
             .goes_back = true});
}

void recreate(CureList& cures) {
  const diagnose::PackageEvidence& packages = cures.chief().packages;
  const Commands& commands = cures.commands();
  if (cures.chief().evidence.venv_is_cut_off)
    cures.add({"make the venv anew, and install its packages again", commands.recreate()});
  if (packages.process_is_foreign && packages.home->kind() == env::Kind::conda) {
    cures.add({"make a new environment for " + packages.wanted_subdir, commands.recreate(packages.wanted_subdir)});
  } else if (!packages.wanted_subdir.empty() && packages.owner != nullptr && !packages.owner->is_wheel()) {
    cures.add({"make a new environment for one architecture", commands.recreate(packages.wanted_subdir)});
  }
  const std::string& former_prefix = cures.chief().evidence.former_prefix;
  if (former_prefix.empty()) return;
  if (cures.env().disk().resolve(path::join(cures.env().prefix(), "bin/conda"))) {
    cures.add_by_hand("install conda anew, since its own scripts are among them");
  } else {
    cures.add({"make the environment anew, which mends those too", commands.recreate()});
  }
  cures.add_by_hand("move it back to " + former_prefix);
}

/// Whether an update would do nothing: a pin holds the package, or the transaction that broke this brought it up to
/// date.
bool cannot_move_on(const CureList& cures, const Package& package) {
  if (package.is_wheel() || cures.target() == nullptr) return false;
  const env::Revision* revision = cures.chief().packages.revision;
  const std::vector<env::Event> events = cures.target()->history().events_of(package.name);
  if (!events.empty() && events.front().revision == revision &&
      !package::is_newer(events.front().change->old_package(), package))
    return true;
  return std::ranges::any_of(env::all_requirements(*cures.target(), {}), [&](const env::Requirement& pin) {
    return pin.of == nullptr && pin.spec.name == package.name &&
           !pin.spec.overlaps({package.name, ">" + package.version});
  });
}

/// Nothing on the disk says whether there is a newer build, so this is the last resort.
void update(CureList& cures) {
  if (cures.has_sound_cure()) return;
  const diagnose::PackageEvidence& packages = cures.chief().packages;
  if (packages.may_be_built_here) {
    cures.add({"build it again, against the libraries that are here",
               cures.commands().rebuild(owners_of(cures, cures.chief().paths))});
  }
  std::vector<std::string> files;
  for (const diagnose::Finding& finding : cures.findings()) append(files, finding.packages.faulty_builds.files);
  Commands::Packages owners = owners_of(cures, files);
  std::erase_if(owners, [&](const Package* owner) { return cannot_move_on(cures, *owner); });
  cures.add({.purpose = std::string(packages.faulty_builds.goal),
             .steps = cures.commands().update(owners),
             .request = {.client_damage = cures.client_damage()}});
  reinstall_by_hand(cures, owners);
}

}  // namespace

Cures package_cures(PackageSimulator& simulator, const std::vector<diagnose::Finding>& findings,
                    const std::vector<diagnose::Advice>& advice, const Words& repair_command) {
  CureList cures(simulator, findings, repair_command);
  keep_one_owner(cures);
  if (cures.chief().evidence.duplicated == diagnose::Runtime::python) {
    // Any package that made libpython findable would turn the error into a crash.
    cures.add_by_hand("build the module with -undefined dynamic_lookup, and do not link libpython");
    return std::move(cures).finished();
  }
  // A wheel that wrote over a conda package would still claim the file after that is installed again.
  const diagnose::PackageEvidence& packages = cures.chief().packages;
  if (packages.overwritten == nullptr || !packages.owner->is_wheel()) reinstall(cures);
  add_version_cures(cures);
  cures.add({.purpose = "install them again, for this python",
             .steps = cures.commands().reinstall(packages.stranded, false),
             .basis = Basis::recorded,
             .request = cures.commands().request_to_reinstall(packages.stranded)});
  reinstall_by_hand(cures, packages.stranded);
  add_edit_cures(cures);
  for (const diagnose::Advice& one : advice) {
    const Basis basis = one.is_simulated ? Basis::simulated : Basis::likely;
    if (one.steps.empty()) cures.add_by_hand(one.purpose, basis);
    cures.add({one.purpose, one.steps, basis});
  }
  add_other_installer_cures(cures);
  recreate(cures);
  update(cures);
  return std::move(cures).finished();
}

}  // namespace rpathfix::cure
