#include "cure/version_cures.h"

#include <algorithm>
#include <functional>
#include <set>

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "env/library_name.h"
#include "env/settings/channel.h"
#include "package/library_table.h"

namespace rpathfix::cure {
namespace {

using diagnose::Finding;
using WantedList = std::vector<Wanted>;

void add_once(WantedList& wanted, Wanted one) {
  if (std::ranges::count(wanted, one.spec, &Wanted::spec) == 0) wanted.push_back(std::move(one));
}

/// One cure must serve every finding of the cause, so there is none unless each has something to ask for.
WantedList for_all(const CureList& cures, const std::function<WantedList(const Finding&)>& wanted_for) {
  WantedList all;
  for (const Finding& finding : cures.findings()) {
    const WantedList wanted = wanted_for(finding);
    if (wanted.empty()) return {};
    for (const Wanted& one : wanted) add_once(all, one);
  }
  return all;
}

std::string in_words(const WantedList& wanted) {
  Words titles;
  for (const Wanted& one : wanted) titles.push_back(one.build ? one.build->name + " " + one.build->version : one.spec);
  return text::listed(titles);
}

Wanted old_build(const CureList& cures, const env::PackageChange& change) {
  Wanted wanted = Wanted::exactly(change.old_package());
  const bool moves_channel =
      !change.removed() && !env::is_same_channel(change.old_channel, change.new_channel) && !wanted.channel.empty();
  if (moves_channel && change.old_version == change.new_version && change.old_build == change.new_build) {
    wanted.spec.insert(0, cures.target_commands().qualifier_for(wanted.channel));
  }
  return wanted;
}

void go_back(CureList& cures) {
  const env::Revision* revision = cures.chief().packages.revision;
  std::set<std::string> names;
  WantedList wanted;
  const auto take = [&](const env::PackageChange& change) {
    const bool is_new = !change.added() && names.insert(change.name).second;
    if (is_new) wanted.push_back(old_build(cures, change));
    return is_new;
  };
  for (const Finding& finding : cures.findings()) {
    for (const env::Event& event : finding.packages.reversible) take(*event.change);
  }
  // What the same transaction moved along with them must go back too.
  for (bool grows = !wanted.empty(); grows;) {
    grows = false;
    for (const std::string& name : cures.packages_in_the_way(wanted)) {
      const auto change = std::ranges::find(revision->changes, name, &env::PackageChange::name);
      if (change != revision->changes.end() && take(*change)) grows = true;
    }
  }
  cures.add_install({.purpose = "go back to " + in_words(wanted), .basis = Basis::recorded, .goes_back = true}, wanted);
}

/// A requirement may name a channel by a URL with its password.
Wanted as_required(const CureList& cures, const env::Requirement& requirement) {
  const std::size_t colons = requirement.text.rfind("::");
  if (colons == std::string::npos) return {requirement.text, requirement.of->channel_argument};
  const env::Channel channel = env::Channel::parse(requirement.text.substr(0, colons));
  const std::string argument = channel.argument == "*" ? "" : channel.argument;
  return {cures.target_commands().qualifier_for(argument, channel.subdir) + requirement.text.substr(colons + 2),
          argument};
}

void meet_requirements(CureList& cures) {
  const WantedList wanted = for_all(cures, [&](const Finding& finding) {
    WantedList specs;
    for (const env::Requirement& violated : finding.packages.violations) specs.push_back(as_required(cures, violated));
    return specs;
  });
  std::set<std::string> names;
  for (const Wanted& one : wanted) names.insert(env::name_in_spec(one.spec));
  cures.add_install({.purpose = fmt::format("install {} as required", text::listed({names.begin(), names.end()})),
                     .basis = Basis::recorded},
                    wanted);
}

/// The packages of which another build might help, the library's side first.
Words packages_to_try(const CureList& cures) {
  const diagnose::PackageEvidence& packages = cures.chief().packages;
  Words names;
  const auto add = [&](const Package* package) {
    if (package != nullptr && !package->is_wheel() && std::ranges::count(names, package->name) == 0)
      names.push_back(package->name);
  };
  add(packages.provider);
  if (packages.supplier) add(&packages.supplier->package);
  for (const std::string& file : packages.faulty_builds.files) add(cures.env().owner(file));
  return names;
}

/// A trial is not spent on a build of the library's package that lacks the file.
bool may_help(const CureList& cures, const package::LocalPackage& local) {
  const Finding& finding = cures.chief();
  const diagnose::PackageEvidence& packages = finding.packages;
  const std::string& name = local.package.name;
  const bool is_source = (packages.provider != nullptr && packages.provider->name == name) ||
                         (packages.supplier && packages.supplier->package.name == name);
  if (!is_source || !finding.evidence.symbol.empty() || finding.evidence.outcome) return true;
  const std::string target = cures.env().disk().link_target(finding.path());
  const std::string_view leaf = path::leaf(target.empty() ? finding.evidence.library : target);
  return std::ranges::any_of(cures.local_packages().with_files(local).files,
                             [&](const env::RecordedFile& file) { return path::leaf(file.path) == leaf; });
}

/// A build that nothing points to is offered only once it has passed.
void try_local_builds(CureList& cures) {
  constexpr std::size_t most_builds = 3;
  for (const std::string& name : packages_to_try(cures)) {
    const Package* installed = env::installed_package(*cures.target(), name);
    std::set<std::string> tried;
    for (const package::LocalPackage& local : cures.local_packages().named(name, cures.subdir())) {
      if (tried.size() == most_builds) break;
      if ((installed != nullptr && installed->dist() == local.package.dist()) || !may_help(cures, local) ||
          !tried.insert(local.package.dist()).second)
        continue;
      const WantedList wanted = {Wanted::exactly(local.package)};
      const bool is_newer = installed != nullptr && package::is_newer(local.package, *installed);
      if (cures.add_install(
              {.purpose = "install " + in_words(wanted), .basis = Basis::simulated, .goes_forward = is_newer}, wanted))
        return;
    }
  }
}

/// Mixing channels is how these failures begin, so keep to that of the package in need.
std::string channel_for(const Finding& finding, const std::string& name) {
  const Package* needing = finding.packages.requester_owner;
  const bool is_declared =
      needing != nullptr && env::is_base_channel(needing->channel) && !needing->spec_for(name).empty();
  return is_declared ? needing->channel_argument : "conda-forge";
}

WantedList supplier_of(const Finding& finding) {
  const std::optional<diagnose::Supplier>& supplier = finding.packages.supplier;
  if (!supplier || supplier->source == diagnose::Supplier::Source::table) return {};
  return {Wanted::exactly(supplier->package)};
}

WantedList known_provider_of(const Finding& finding) {
  const std::optional<package::Provider> known =
      package::known_provider(env::mac_library_name(path::leaf(finding.evidence.library)));
  if (!known || !finding.packages.supplier) return {};
  return {{known->spec, channel_for(finding, known->package)}};
}

void install_supplier(CureList& cures) {
  for (const auto wanted_for : {supplier_of, known_provider_of}) {
    const WantedList wanted = for_all(cures, wanted_for);
    if (cures.has_sound_cure() || cures.add_install({.purpose = "install " + in_words(wanted)}, wanted)) return;
  }
}

/// Either side of the mismatch may be the one to move.
void match_channels(CureList& cures) {
  const diagnose::PackageEvidence& packages = cures.chief().packages;
  if (!packages.channels_differ || cures.findings().size() > 1) return;
  const auto move = [&](const Package& package, const std::string& spec, const std::string& channel) {
    const std::string qualifier = cures.target_commands().qualifier_for(channel);
    if (qualifier.empty()) return;
    cures.add_install(
        {.purpose = fmt::format("take {} from {}", package.name, qualifier.substr(0, qualifier.size() - 2))},
        {{qualifier + spec, channel}});
  };
  if (!packages.library_channel.empty()) {
    const std::string declared = packages.requester_owner->spec_for(packages.provider->name);
    move(*packages.provider, declared.empty() || text::contains(declared, "::") ? packages.provider->name : declared,
         packages.library_channel);
  }
  // What a known add-on channel builds is seldom in a base channel too.
  const bool is_addition = !env::is_base_channel(packages.requester_owner->channel) &&
                           env::is_base_channel(env::Channel::parse(packages.library_channel).name);
  if (env::is_base_channel(packages.provider->channel) && !is_addition) {
    move(*packages.requester_owner, packages.requester_owner->name, packages.provider->channel_argument);
  }
}

void match_variant(CureList& cures) {
  const diagnose::PackageEvidence& packages = cures.chief().packages;
  const Package* source = packages.variant_source;
  if (source == nullptr) return;
  cures.add_install({.purpose = "take them in one variant"},
                    {{packages.owner->name + "=*=*" + source->variant(), source->channel_argument}});
}

void match_subdir(CureList& cures) {
  const WantedList wanted = for_all(cures, [&](const Finding& finding) -> WantedList {
    const Package* owner = finding.packages.owner;
    if (finding.packages.wanted_subdir.empty() || owner == nullptr || owner->is_wheel()) return {};
    // The same version has the same libraries.
    return {{fmt::format("{}{}={}",
                         cures.target_commands().qualifier_for(owner->channel_argument, finding.packages.wanted_subdir),
                         owner->name, owner->version),
             owner->channel_argument}};
  });
  if (wanted.empty()) return;
  cures.add_install({.purpose = fmt::format("install the {} build of {}", cures.subdir(),
                                            wanted.size() == 1 ? cures.chief().packages.owner->name : "each")},
                    wanted);
}

}  // namespace

void add_version_cures(CureList& cures) {
  if (cures.target() == nullptr || cures.chief().packages.process_is_foreign) return;
  go_back(cures);
  try_local_builds(cures);
  meet_requirements(cures);
  match_variant(cures);
  match_channels(cures);
  install_supplier(cures);
  match_subdir(cures);
}

}  // namespace rpathfix::cure
