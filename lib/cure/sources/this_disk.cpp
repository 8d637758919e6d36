// Other builds that a cache or another environment has. Nothing points to them, so each is offered only if it passes.
#include <set>

#include "base/path.h"
#include "cure/sources/common.h"

namespace rpathfix::cure::sources {
namespace {

/// The packages of which another build might help, the library's side first.
Words packages_to_try(const diagnose::PackageEvidence& packages, const scan::ActivatedEnv& env) {
  Words names;
  const auto add = [&](const Package* package) {
    if (is_conda_package(package) && std::ranges::count(names, package->name) == 0) names.push_back(package->name);
  };
  add(packages.mismatch.provider);
  if (packages.absence.supplier) add(&packages.absence.supplier->package);
  for (const std::string& file : packages.at_fault.faulty_builds.files) add(env.owner(file));
  return names;
}

/// A trial is not spent on a build of the library's package that lacks the file.
bool may_help(const Finding& chief, const fs::Disk& disk, const package::LocalPackages& all,
              const package::LocalPackage& local) {
  const diagnose::PackageEvidence& packages = chief.packages;
  const std::string& name = local.package.name;
  const bool is_source = (packages.mismatch.provider != nullptr && packages.mismatch.provider->name == name) ||
                         (packages.absence.supplier && packages.absence.supplier->package.name == name);
  if (!is_source || !chief.evidence.symbol.empty() || chief.evidence.outcome) return true;
  const std::string target = disk.link_target(chief.path());
  const std::string_view leaf = path::leaf(target.empty() ? chief.evidence.library : target);
  return std::ranges::any_of(all.with_files(local).files,
                             [&](const env::RecordedFile& file) { return path::leaf(file.path) == leaf; });
}

}  // namespace

void this_disk(const Finding& chief, Proof& proof) {
  constexpr std::size_t most_builds = 3;
  if (!may_change_builds(chief)) return;
  const env::Environment& target = *chief.packages.conda_home;
  for (const std::string& name : packages_to_try(chief.packages, proof.env())) {
    const package::LocalPackages& all = proof.simulator().packages_for(target);
    const Package* installed = env::installed_package(target, name);
    std::set<std::string> tried;
    for (const package::LocalPackage& local : all.named(name, proof.subdir())) {
      if (tried.size() == most_builds) break;
      if ((installed != nullptr && installed->dist() == local.package.dist()) ||
          !may_help(chief, target.disk(), all, local) || !tried.insert(local.package.dist()).second)
        continue;
      const Specs specs = {Spec::exactly(local.package)};
      const bool is_newer = installed != nullptr && package::is_newer(local.package, *installed);
      if (proof.offer({"install " + in_words(specs),
                       {Install{specs}},
                       Basis::simulated,
                       is_newer ? Cure::Kind::going_forward : Cure::Kind::other}))
        return;
    }
  }
}

}  // namespace rpathfix::cure::sources
