#include "cure/other_installer_cures.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "dyld/search/shared_cache.h"
#include "env/library_name.h"
#include "env/places/other_installers.h"
#include "package/library_table.h"

namespace rpathfix::cure {
namespace {

using InstallerKind = env::OtherInstaller::Kind;

/// A name from a path must not be taken for an option, a tap or a piece of R.
bool is_plain_name(std::string_view name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@+._-";
  return !name.empty() && name.find_first_not_of(allowed) == std::string_view::npos && name.find_first_of("-.") != 0;
}

void add_if_any(CureList& cures, std::optional<Cure> cure) {
  if (!cure) return;
  if (cure->steps.empty()) cures.add_by_hand(cure->purpose);
  cures.add(std::move(*cure));
}

void add_installing(CureList& cures) {
  const diagnose::Finding& finding = cures.chief();
  const diagnose::PackageEvidence& packages = finding.packages;
  const std::string& library = finding.evidence.library;
  if (!path::is_absolute(library)) {
    if (packages.conda_home == nullptr && packages.copy_outside.empty()) add_if_any(cures, installing_formula(library));
    return;
  }
  const fs::Disk& disk = cures.env().disk();
  const env::OtherInstaller installer = env::installer_of(library);
  if (env::is_installed(disk, installer)) return;
  std::optional<Cure> cure = installing_at(library);
  if (cure && !cure->steps.empty() && installer.prefix == "/usr/local" && disk.resolve("/opt/homebrew/bin/brew")) {
    // The `brew` on PATH would install for Apple silicon, and somewhere else.
    cure->steps.front().front() = "/usr/local/bin/brew";
    cure->steps.front().insert(cure->steps.front().begin(), {"arch", "-x86_64"});
    if (!finding.faults.front().arch.starts_with("x86_64")) {
      cure = packages.copy_outside.empty() ? installing_formula(library) : std::nullopt;
    } else if (!disk.resolve("/usr/local/bin/brew")) {
      cure = Cure{"use a python for Apple silicon, since this Intel one would need the Intel Homebrew"};
    }
  }
  add_if_any(cures, std::move(cure));
}

void add_rebuilding(CureList& cures) {
  constexpr std::size_t most = 2;
  const diagnose::Finding& finding = cures.chief();
  std::vector<std::string> files = finding.packages.faulty_builds.files;
  if (finding.packages.may_differ_from_package) files.push_back(finding.path());
  std::erase_if(files, [&](const std::string& file) { return cures.env().owner(file) != nullptr; });
  files.resize(std::min(files.size(), most));
  for (const std::string& file : files) {
    // The same Homebrew would bring the same architecture again.
    const bool is_of_no_use = finding.evidence.outcome == dyld::Outcome::wrong_architecture &&
                              env::installer_of(file).kind == InstallerKind::homebrew;
    if (!is_of_no_use) add_if_any(cures, rebuilding(file));
  }
}

}  // namespace

std::optional<Cure> installing_at(std::string_view load_path) {
  const env::OtherInstaller installer = env::installer_of(load_path);
  const std::string_view formula =
      installer.name.empty() ? package::known_formula(path::leaf(load_path)) : installer.name;
  switch (installer.kind) {
    case InstallerKind::homebrew:
      // A path in the Cellar is that of one version. Homebrew offers only the latest.
      if (!is_plain_name(formula) ||
          package::known_provider(path::leaf(load_path)).value_or(package::Provider()).is_outdated ||
          load_path.starts_with(installer.prefix + "/Cellar/"))
        return std::nullopt;
      if (const std::string_view folder = path::leaf(path::parent(load_path));
          formula == "gcc" && text::to_number(folder)) {
        return Cure{"install that version of gcc, and run rpathfix again",
                    {{"brew", "install", fmt::format("gcc@{}", folder)}}};
      }
      return Cure{"put it where it is expected, with Homebrew", {{"brew", "install", std::string(formula)}}};
    case InstallerKind::xquartz:
      return Cure{"install XQuartz, from xquartz.org or with Homebrew", {{"brew", "install", "--cask", "xquartz"}}};
    case InstallerKind::macports:
      return Cure{fmt::format("install the port that has {}, if you use MacPorts", path::leaf(load_path))};
    case InstallerKind::gfortran:
      return Cure{"install the GNU Fortran that it was built with; for R, that is on CRAN's page of tools for macOS"};
    default:
      return std::nullopt;
  }
}

std::optional<Cure> installing_formula(std::string_view load_path) {
  const std::string formula(package::known_formula(env::mac_library_name(path::leaf(load_path))));
  if (formula.empty()) return std::nullopt;
  return Cure{"install it with Homebrew, and run rpathfix again if it is still not found",
              {{"brew", "install", formula}}};
}

std::optional<Cure> rebuilding(std::string_view file) {
  const env::OtherInstaller installer = env::installer_of(file);
  const std::string& name = installer.name;
  const auto by = [&](std::string_view what, Words command) {
    Cure cure{fmt::format("{} {} again, against what is installed now", what, name.empty() ? path::leaf(file) : name)};
    if (is_plain_name(name)) cure.steps = {std::move(command)};
    return cure;
  };
  switch (installer.kind) {
    case InstallerKind::pip:
      // The name of an import is often not that of its package, and may be a stranger's.
      return Cure{fmt::format(
          "install the package that has {} again, with `pip install --upgrade --force-reinstall --no-cache-dir`",
          name)};
    case InstallerKind::r_package:
      return Cure{
          fmt::format("install {0} again in R, with install.packages(\"{0}\")", is_plain_name(name) ? name : "NAME")};
    case InstallerKind::gem:
      return by("build", {"gem", "pristine", name});
    case InstallerKind::npm:
      return Cure{fmt::format("run `npm rebuild` in the project that has {}", name)};
    case InstallerKind::julia:
      return Cure{"update and build its package in Julia, with Pkg.update() and Pkg.build()"};
    case InstallerKind::pyenv:
      return by("build python", {"pyenv", "install", "--force", name});
    case InstallerKind::rbenv:
      return by("build ruby", {"rbenv", "install", "--force", name});
    case InstallerKind::homebrew:
      return by("install", {"brew", "reinstall", name});
    case InstallerKind::macports:
      return Cure{"have MacPorts rebuild what is broken", {{"sudo", "port", "rev-upgrade"}}};
    default:
      return std::nullopt;
  }
}

Cure searching_in(std::string_view folder) {
  // Unlike DYLD_LIBRARY_PATH, it cannot take the place of a library that is found today.
  return {fmt::format("start the program with DYLD_FALLBACK_LIBRARY_PATH={}:/usr/local/lib:/usr/lib", folder)};
}

void add_other_installer_cures(CureList& cures) {
  const diagnose::Finding& finding = cures.chief();
  if (env::is_in_package_cache(cures.env().disk(), finding.path())) return;
  const diagnose::Evidence& evidence = finding.evidence;
  const std::string& copy = finding.packages.copy_outside;
  if (evidence.requester.empty() && !copy.empty() && !path::is_absolute(evidence.library) &&
      !dyld::is_system_path(copy)) {
    // Such a program often opens the library's neighbours too.
    const std::string linked = path::join(env::installer_of(copy).prefix, "lib");
    const bool is_linked = static_cast<bool>(cures.env().disk().resolve(path::join(linked, path::leaf(copy))));
    add_if_any(cures, searching_in(is_linked ? linked : path::parent(copy)));
  }
  const bool is_absent = !finding.faults.empty() && !finding.faults.front().is_symbol() && !evidence.outcome;
  if (is_absent && evidence.candidate.empty()) add_installing(cures);
  add_rebuilding(cures);
}

}  // namespace rpathfix::cure
