#include "scan/roots/named_files.h"

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "scan/hosts/python.h"
#include "scan/hosts/r.h"
#include "scan/roots/outside_roots.h"

namespace rpathfix::scan {
namespace {

/// The folders from which python takes compiled modules.
std::vector<std::string> module_folders(const env::Environment& environment) {
  std::vector<std::string> folders = environment.site_packages();
  folders.push_back(path::join(path::parent(python::own_site_packages(environment)), "lib-dynload"));
  folders.push_back(python::base_modules_folder(environment));
  return env::real_folders(environment.disk(), folders);
}

}  // namespace

bool may_be_name(std::string_view argument) {
  return !argument.empty() && !text::contains(argument, "/") && !argument.starts_with('.') && !argument.ends_with('.');
}

NamedFiles::NamedFiles(const ActivatedEnv& env, const std::vector<std::string>& names)
    : env_(env), linked_site_(python::linked_site_packages(env.environment())) {
  if (!linked_site_.empty()) linked_packages_.emplace(env.disk(), linked_site_, std::vector{linked_site_});
  for (const std::string& name : names) {
    add_import(name);
    for (const std::string& spelling : {name, r::conda_name(name)}) {
      const env::Package* package = env.environment().packages().find(spelling);
      if (package != nullptr && (spelling == name || !is_known())) add_package(*package, true);
    }
  }
  add_outside();
  if (is_known()) return;
  names_absent_package_ = std::ranges::any_of(
      env.absent_packages(), [&](const AbsentPackage& absent) { return env::is_one_of(absent.package.name, names); });
}

/// The packages that are named or required may be editable, or hidden by another copy.
void NamedFiles::add_outside() {
  const auto is_wanted = [&](const std::string& file) { return own_.contains(file) || required_.contains(file); };
  for (const python::Import& import : env_.python_path().outside()) {
    const bool is_new = std::ranges::count(outside_, import.path, &python::Import::path) == 0;
    if (!is_new || !(is_wanted(import.pth) || is_wanted(import.hidden) || is_wanted(import.hidden + "/__init__.py")))
      continue;
    outside_.push_back(import);
    for (const Root& module : modules_of(env_, import)) required_.insert(module.path);
  }
}

void NamedFiles::add_import(const std::string& name) {
  std::vector<const env::Package*> owners;
  const std::string relative = text::replace_all(name, ".", "/");
  for (python::Import& import : env_.python_path().find(name.substr(0, name.find('.')))) {
    if (import.origin == python::Import::Origin::environment) continue;
    const std::size_t slash = relative.find('/');
    const std::size_t known = starts_.size();
    if (slash != std::string::npos) add_start(import.path + relative.substr(slash), owners);
    // A build folder is not laid out as the package is.
    if (starts_.size() == known)
      starts_.push_back(env_.disk().resolve(import.path).is_folder() ? import.path + "/" : import.path);
    if (const env::Package* wheel = import.pth.empty() ? nullptr : owner_of(import.pth)) owners.push_back(wheel);
    outside_.push_back(std::move(import));
  }
  for (const std::string& folder : module_folders(env_.environment())) {
    add_start(path::join(folder, relative), owners);
    // ssl, sqlite3 and ctypes keep their compiled part in _ssl and so on.
    if (folder.ends_with("/lib-dynload")) add_start(path::join(folder, "_" + relative), owners);
  }
  if (starts_.empty()) {
    add_start(r::package_folder(env_.prefix(), name), owners);
    // A package with no compiled code still needs its R.
    if (!starts_.empty()) own_.insert(env_.disk().resolve(r::program_in(env_.prefix())).path);
  }
  // Its files may all be gone.
  for (const env::Owner& file : python::recorded_files_of(env_.environment(), name, true)) {
    owners.push_back(file.package);
    starts_.push_back(file.path.ends_with("/__init__.py") ? std::string(path::parent(file.path)) + "/" : file.path);
  }
  for (const env::Package* owner : owners) {
    const bool is_language = owner->name == "python" || owner->name == "r-base";
    if (!is_language) add_package(*owner, !text::contains(name, "."));
  }
}

void NamedFiles::add_start(const std::string& start, std::vector<const env::Package*>& owners) {
  std::vector<std::string> files;
  if (const fs::Resolved& folder = env_.disk().resolve(start); folder.is_folder()) {
    starts_.push_back(folder.path + "/");
    files = Inventory(env_.machine(), folder.path).files();
    files.push_back(folder.path + "/__init__.py");
  }
  const std::string stem = std::string(path::leaf(start)) + ".";
  for (const std::string& file : env::paths_in(env_.disk(), std::string(path::parent(start)))) {
    if (!path::leaf(file).starts_with(stem) || !(file.ends_with(".so") || file.ends_with(".py"))) continue;
    files.push_back(file);
    starts_.push_back(env_.disk().resolve(file).path);
  }
  for (const std::string& file : files) {
    const env::Package* owner = owner_of(file);
    if (owner != nullptr && std::ranges::count(owners, owner) == 0) owners.push_back(owner);
  }
}

void NamedFiles::add_package(const env::Package& package, bool with_its_files) {
  const env::Packages& installed = env_.environment().packages();
  for (const env::Package* one : installed.with_dependencies(package)) {
    const bool is_new = std::ranges::count(packages_, one) == 0;
    if (is_new) packages_.push_back(one);
    if (one == &package ? !with_its_files : !is_new) continue;
    for (std::string& file : files_of(*one)) (one == &package ? own_ : required_).insert(std::move(file));
  }
}

const env::Package* NamedFiles::owner_of(const std::string& file) const {
  const env::Packages& installed = env_.environment().packages();
  const env::Package* linked = linked_packages_ ? linked_packages_->owner(file) : nullptr;
  return linked != nullptr ? installed.find(linked->name) : installed.owner(file);
}

std::vector<std::string> NamedFiles::files_of(const env::Package& package) const {
  std::vector<std::string> files;
  for (const env::ListedFile file : env_.environment().packages().files(package)) {
    files.push_back(path::join(env_.prefix(), file.path));
    // libblas has nothing but links to another package's library.
    if (file.type == env::RecordedFile::Type::link) files.push_back(env_.disk().resolve(files.back()).path);
  }
  if (!linked_packages_) return files;
  if (const env::Package* linked = linked_packages_->find(package.name)) {
    for (const env::ListedFile file : linked_packages_->files(*linked))
      files.push_back(path::join(linked_site_, file.path));
  }
  return files;
}

bool NamedFiles::is_own(const std::string& path) const {
  return own_.contains(path) ||
         std::ranges::any_of(starts_, [&](const std::string& start) { return path.starts_with(start); });
}

bool NamedFiles::is_for_python() const {
  const auto is_pythons = [&](const std::string& file) { return file.starts_with(env_.prefix() + "/lib/python"); };
  return !outside_.empty() || std::ranges::any_of(starts_, is_pythons) || std::ranges::any_of(own_, is_pythons);
}

bool NamedFiles::covers(const Root& root) const {
  const auto hides_it = [&](const python::Import& import) { return path::is_within(root.path, import.hidden); };
  if (std::ranges::any_of(outside_, hides_it)) return false;
  return is_own(root.path) || (root.kind == Root::Kind::module && required_.contains(root.path));
}

}  // namespace rpathfix::scan
