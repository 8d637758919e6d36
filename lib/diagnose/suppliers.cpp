#include "diagnose/suppliers.h"

#include <algorithm>

#include "base/path.h"
#include "diagnose/names.h"
#include "env/library_name.h"
#include "package/library_table.h"
#include "package/local_packages.h"
#include "scan/providers.h"

namespace rpathfix::diagnose {
namespace {

void look_in_other_environments(const ActivatedEnv& env, const Fault& fault, PackageEvidence& packages) {
  for (const std::string& prefix : env.neighbours()) {
    const std::string path = scan::in_other_environment(env, fault, prefix);
    if (path.empty()) continue;
    if (packages.absence.copy_elsewhere.empty()) packages.absence.copy_elsewhere = path;
    const env::Package* owner = env.owner(path);
    if (!is_conda_package(owner)) continue;
    packages.absence.copy_elsewhere = path;
    packages.absence.supplier = Supplier{Supplier::Source::other_environment, *owner};
    return;
  }
}

std::optional<Supplier> from_cache(const ActivatedEnv& env, const Fault& fault) {
  std::vector<env::Package> packages = env.cache().with_leaf(path::leaf(fault.load_path));
  std::ranges::reverse(packages);
  std::ranges::stable_sort(packages, package::is_newer);
  for (const env::Package& cached : packages) {
    if (cached.subdir == subdir_for(fault.arch) || cached.subdir.empty())
      return Supplier{Supplier::Source::package_cache, cached};
  }
  return std::nullopt;
}

std::optional<Supplier> from_table(const Fault& fault, const env::Environment* conda_home) {
  const std::optional<package::Provider> known = package::known_provider(path::leaf(fault.load_path));
  if (!known || known->spec.empty()) return std::nullopt;
  const env::Package* installed = conda_home == nullptr ? nullptr : env::installed_package(*conda_home, known->package);
  return Supplier{.package = {.name = known->package, .channel_argument = "conda-forge"},
                  .installed = known->spec == known->package ? installed : nullptr};
}

/// Whether a conda package would be found by the search as it is, or once `fix` has led the search to it.
bool conda_could_supply(const ActivatedEnv& env, const Fault& fault, const env::Environment* conda_home) {
  if (conda_home == nullptr) return false;
  const auto looks_there = [&](const dyld::Attempt& attempt) {
    return path::is_within(path::normalize(attempt.path), conda_home->prefix());
  };
  return fault.requester.empty() || env.holds(fault.requester) ||
         path::is_within(fault.requester, conda_home->prefix()) || std::ranges::any_of(fault.attempts, looks_there);
}

}  // namespace

void add_supplier(const ActivatedEnv& env, Finding& finding) {
  Fault fault = finding.faults.front();
  if (fault.requester.empty()) fault.load_path = env::mac_library_name(fault.load_path);
  PackageEvidence& packages = finding.packages;
  if (const std::vector<std::string> copies = scan::outside_libraries(env, fault); !copies.empty()) {
    packages.absence.copy_outside = copies.front();
    if (packages.conda_home != nullptr && path::is_within(packages.absence.copy_outside, packages.conda_home->prefix()))
      return;
  } else if (const std::vector<std::string> misfits = scan::in_other_installers(env, fault, true); !misfits.empty()) {
    if (!scan::is_library_for(env.machine(), misfits.front(), fault.arch))
      packages.absence.copy_for_other_arch = misfits.front();
  }
  look_in_other_environments(env, fault, packages);
  if (!packages.absence.supplier) packages.absence.supplier = from_cache(env, fault);
  if (!packages.absence.supplier) packages.absence.supplier = from_table(fault, packages.conda_home);
  if (!conda_could_supply(env, fault, packages.conda_home)) packages.absence.supplier.reset();
}

}  // namespace rpathfix::diagnose
