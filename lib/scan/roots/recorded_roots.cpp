#include "scan/roots/recorded_roots.h"

#include <algorithm>
#include <cerrno>

#include "base/path.h"
#include "env/formats/reading.h"
#include "env/places/other_installers.h"
#include "scan/hosts/python.h"
#include "scan/providers.h"

namespace rpathfix::scan {
namespace {

/// pip and conda each write over what the other installed, and leave its record behind. The files that are gone are
/// then those of a version that nothing imports.
bool has_been_replaced(const ActivatedEnv& env, const std::string& file, const env::Package& owner) {
  // Several packages may share a folder, so it takes a file that both list, or a package of the same name.
  const std::string folder = python::top_level_folder(file);
  const auto is_shared = [&](const std::string& path) {
    return env.disk().resolve(path) && env.owners(path).size() > 1;
  };
  if (!folder.empty() &&
      (is_shared(folder + "/__init__.py") || std::ranges::any_of(listed_binaries_in(env, folder), is_shared)))
    return true;
  const std::vector<const env::Package*> all = env.environment().packages().all();
  return std::ranges::any_of(all, [&](const env::Package* other) {
    return other != &owner && env::same_package_name(other->name, owner.name);
  });
}

Root lost_root(const ActivatedEnv& env, const std::string& file, Root::Kind kind, bool optional) {
  Root root = opened_root(env, file);
  root.kind = kind;
  root.named = false;
  root.optional = optional;
  root.is_lost = true;
  return root;
}

void add_lost(const ActivatedEnv& env, std::vector<Root>& roots) {
  const Inventory& inventory = env.inventory();
  for (const std::string& file : env.environment().packages().listed_binaries()) {
    if (std::ranges::binary_search(inventory.files(), file) || std::ranges::binary_search(inventory.links(), file) ||
        env.disk().resolve_parent(file).error != ENOENT || is_test_data(path::below(file, env.prefix()).value_or(""))) {
      continue;
    }
    const env::Package* owner = env.owner(file);
    if (owner == nullptr || python::is_for_another_python(env, file) || has_been_replaced(env, file, *owner)) continue;
    const bool is_module =
        python::is_importable(file) || env::installer_of(file).kind == env::OtherInstaller::Kind::r_package;
    // If anything links such a library, that is an error of its own.
    roots.push_back(lost_root(env, file, is_module ? Root::Kind::module : Root::Kind::library, !is_module));
  }
}

/// The files with which python starts to import a package: each NAME.py and NAME/__init__.py in site-packages.
std::vector<std::string> top_level_sources(const ActivatedEnv& env, const env::Package& package) {
  std::vector<std::string> sources;
  for (const env::RecordedFile& file : env.environment().packages().files(package)) {
    const std::string_view start = file.path.ends_with("/__init__.py") ? path::parent(file.path) : file.path;
    if (file.path.ends_with(".py") && path::parent(start).ends_with("/site-packages") && !is_test_data(file.path))
      sources.push_back(path::join(env.prefix(), file.path));
  }
  return sources;
}

/// Python takes a compiled file of the same name as well.
bool is_lost_source(const ActivatedEnv& env, const std::string& file, const env::Package& owner) {
  if (env.disk().resolve_parent(file).error != ENOENT || python::is_for_another_python(env, file)) return false;
  const std::string stem = file.substr(0, file.rfind('.'));
  const auto takes_its_place = [&](const std::string& other) { return other.starts_with(stem + ".") || other == stem; };
  return std::ranges::none_of(env::paths_in(env.disk(), std::string(path::parent(file))), takes_its_place) &&
         !has_been_replaced(env, file, owner);
}

void add_for_other_architecture(const ActivatedEnv& env, std::vector<Root>& roots) {
  const macho::Slice* host = env.machine().slice(env.host(), env.settings().arch);
  if (host == nullptr) return;
  const auto fits = [&](const std::string& file) { return env.machine().slice(file, host->arch) != nullptr; };
  for (const env::Package* wheel : env.environment().packages().wheels()) {
    std::vector<std::string> libraries;
    for (const env::RecordedFile& file : env.environment().packages().files(*wheel)) {
      if (file.path.ends_with(".dylib") || file.path.ends_with(".so"))
        libraries.push_back(path::join(env.prefix(), file.path));
    }
    if (std::ranges::any_of(libraries, fits)) continue;
    for (const std::string& library : libraries) {
      if (!is_library_for(env.machine(), library, "") || names_architecture(library) ||
          is_test_data(path::shortened(library, "/")) || python::is_for_another_python(env, library)) {
        continue;
      }
      roots.push_back({.kind = Root::Kind::module, .path = env.disk().resolve(library).path, .host = env.host()});
    }
  }
}

}  // namespace

std::vector<Root> roots_from_records(const ActivatedEnv& env) {
  std::vector<Root> roots;
  add_lost(env, roots);
  add_for_other_architecture(env, roots);
  return roots;
}

std::vector<Root> lost_sources(const ActivatedEnv& env, const NamedFiles& named) {
  std::vector<Root> roots;
  const auto add = [&](const std::string& file) {
    // A folder is imported without its __init__.py too, and some packages share one that they can do without.
    const bool may_import = file.ends_with("/__init__.py") && env.disk().resolve(std::string(path::parent(file)));
    // Only python code would show whether a required package is imported.
    roots.push_back(lost_root(env, file, Root::Kind::module, may_import || !named.is_own(file)));
  };
  for (const env::Owner& source : named.sources()) {
    if (is_lost_source(env, source.path, *source.package)) add(source.path);
  }
  // conda has python require pip, which no import needs.
  const env::Packages& installed = env.environment().packages();
  const env::Package* python = installed.find("python");
  for (const env::Package* package : named.packages()) {
    const std::vector<std::string> sources = top_level_sources(env, *package);
    const auto is_lost = [&](const std::string& file) { return is_lost_source(env, file, *package); };
    if (sources.empty() || !std::ranges::all_of(sources, is_lost)) continue;
    if (named.is_own(sources.front()) || python == nullptr || !installed.depends_on(*python, *package))
      std::ranges::for_each(sources, add);
  }
  return roots;
}

std::span<const std::string> listed_binaries_in(const ActivatedEnv& env, const std::string& folder) {
  const std::vector<std::string>& all = env.environment().packages().listed_binaries();
  // '0' is the character after '/'.
  return {std::ranges::lower_bound(all, folder + "/"), std::ranges::lower_bound(all, folder + "0")};
}

}  // namespace rpathfix::scan
