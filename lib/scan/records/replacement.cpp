#include "scan/records/replacement.h"

#include <algorithm>
#include <set>

#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "scan/hosts/python.h"
#include "scan/roots/recorded_roots.h"

namespace rpathfix::scan {
namespace {

/// "torch" for torch-2.1.dist-info, and "" for a name that is not that of a project's metadata.
std::string project_of(std::string_view name) {
  const std::string_view ending = name.substr(std::min(name.rfind('.'), name.size()));
  if (!env::is_one_of(ending, {".dist-info", ".egg-info", ".egg-link", ".egg"})) return {};
  name.remove_suffix(ending.size());
  return env::canonical_name(ending == ".egg-link" ? name : name.substr(0, name.find('-')));
}

/// An uninstall may leave the empty folder.
bool is_metadata(const fs::Disk& disk, const std::string& place) {
  return disk.resolve(place).is_file() || disk.resolve(place + "/METADATA") || disk.resolve(place + "/PKG-INFO") ||
         disk.resolve(place + "/EGG-INFO");
}

}  // namespace

Replacements::Replacements(const ActivatedEnv& env) : env_(env), site_(python::own_site_packages(env.environment())) {}

std::set<std::string> Replacements::metadata_of(const env::Package& package) const {
  if (package.is_wheel()) return {std::string(path::leaf(package.record))};
  const std::string_view relative_site = path::below(site_, env_.prefix()).value_or("");
  std::set<std::string> names;
  for (const env::ListedFile file : env_.environment().packages().files(package)) {
    const std::string_view below = path::below(file.path, relative_site).value_or("");
    const std::string_view name = below.substr(0, below.find('/'));
    if (!project_of(name).empty()) names.emplace(name);
  }
  return names;
}

/// pip removes that of the package which it replaces, or writes its own there. conda leaves pip's alone.
bool Replacements::has_its_metadata(const env::Package& package) const {
  const std::vector<const env::Package*> wheels = env_.environment().packages().wheels();
  return std::ranges::any_of(metadata_of(package), [&](const std::string& name) {
    const std::string place = path::join(site_, name);
    return is_metadata(env_.disk(), place) && std::ranges::count(wheels, place, &env::Package::record) == 0;
  });
}

bool Replacements::has_other_install(const env::Package& package) const {
  const std::vector<const env::Package*> all = env_.environment().packages().all();
  const auto is_same_conda_package = [&](const env::Package* other) {
    return other != &package && is_conda_package(other) && other->name == package.name;
  };
  if (!package.is_wheel() && std::ranges::any_of(all, is_same_conda_package)) return true;
  if (!package.is_wheel() && has_its_metadata(package)) return false;

  // conda's name may not be pip's.
  const std::set<std::string> own = metadata_of(package);
  std::set<std::string> projects = {env::canonical_name(package.name)};
  for (const std::string& name : own) projects.insert(project_of(name));
  const auto is_other_wheel = [&](const env::Package* other) {
    return other != &package && other->is_wheel() && projects.contains(env::canonical_name(other->name));
  };
  const auto is_other_metadata = [&](const fs::Entry& entry) {
    return !own.contains(entry.name) && projects.contains(project_of(entry.name)) &&
           is_metadata(env_.disk(), path::join(site_, entry.name));
  };
  return std::ranges::any_of(all, is_other_wheel) || std::ranges::any_of(env_.disk().list(site_), is_other_metadata);
}

/// Several packages may share a folder, so it takes a file that both list, and that is now the other's.
bool Replacements::is_written_over(const env::Package& package, const std::string& top_level_folder) const {
  const auto is_anothers = [&](const std::string& file) {
    const std::vector<env::Owner> owners = env_.owners(file);
    const auto own = std::ranges::find(owners, &package, &env::Owner::package);
    const dyld::ImageFile* content = owners.size() < 2 || own == owners.end() ? nullptr : env_.machine().file(file);
    if (content == nullptr) return false;
    const bool has_wheel = owners.back().package->is_wheel() && owners.back().package != &package;
    return own->file.expected_sha256().empty()
               ? env_.owner(file) != &package
               : own->file.expected_sha256() != content->sha256() || (has_wheel && !has_its_metadata(package));
  };
  return is_anothers(top_level_folder + "/__init__.py") ||
         std::ranges::any_of(listed_binaries_in(env_, top_level_folder), is_anothers);
}

bool Replacements::has(const LostFile& file) const {
  const env::Package& package = *file.package;
  const std::string folder = python::top_level_folder(file.path);
  if (!folder.empty() && folders_.get(package.record + folder, [&] { return is_written_over(package, folder); }))
    return true;
  return packages_.get(&package, [&] { return has_other_install(package); });
}

}  // namespace rpathfix::scan
