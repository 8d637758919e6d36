#include "scan/roots/named_files.h"

#include <algorithm>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "scan/hosts/python.h"
#include "scan/hosts/r.h"
#include "scan/records/need.h"
#include "scan/roots/imported_files.h"
#include "scan/roots/outside_roots.h"

namespace rpathfix::scan {
bool may_be_name(std::string_view argument) {
  return !argument.empty() && !text::contains(argument, "/") && !argument.starts_with('.') && !argument.ends_with('.');
}

NamedFiles::NamedFiles(const ActivatedEnv& env, const std::vector<std::string>& names)
    : env_(env),
      linked_site_(python::linked_site_packages(env.environment())),
      own_(env.prefix()),
      required_(env.prefix()) {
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
    for (const Root& module : modules_of(env_, import)) required_.add(module.path);
  }
}

void NamedFiles::add_import(const std::string& name) {
  ImportedFiles found = imported_files(env_, name);
  std::vector<const env::Package*> owners;
  for (const python::Import& import : found.outside) {
    if (!import.pth.empty()) owners.push_back(owner_of(import.pth));
  }
  append(starts_, std::move(found.starts));
  append(outside_, std::move(found.outside));
  // A package with no compiled code still needs its R.
  if (found.is_for_r) own_.add(env_.disk().resolve(r::program_in(env_.prefix())).path);
  // Its files may all be gone.
  std::set<const env::Package*> listers;
  for (const env::Owner& file : python::recorded_files_of(env_.environment(), name, true)) {
    if (listers.insert(file.package).second) owners.push_back(file.package);
    starts_.push_back(file.path.ends_with("/__init__.py") ? std::string(path::parent(file.path)) + "/" : file.path);
  }
  // Those packages mostly have all its files, which spares the index of every path.
  PathSet listed(env_.prefix());
  for (const env::Package* lister : listers) add_files(*lister, listed);
  for (const std::string& file : found.files) {
    if (!listed.contains(file)) owners.push_back(owner_of(file));
  }
  std::set<const env::Package*> seen = {nullptr};
  for (const env::Package* owner : owners) {
    if (seen.insert(owner).second && owner->name != "python" && owner->name != "r-base")
      add_package(*owner, !text::contains(name, "."));
  }
}

void NamedFiles::add_package(const env::Package& package, bool with_its_files) {
  if (std::ranges::count(named_packages_, &package) == 0) named_packages_.push_back(&package);
  if (with_its_files) add_files(package, own_);
  for (const env::Package* one : env_.environment().packages().with_dependencies(package)) {
    if (!known_packages_.insert(one).second) continue;
    packages_.push_back(one);
    if (one != &package) add_files(*one, required_);
  }
}

const env::Package* NamedFiles::owner_of(const std::string& file) const {
  const env::Packages& installed = env_.environment().packages();
  const env::Package* linked = linked_packages_ ? linked_packages_->owner(file) : nullptr;
  return linked != nullptr ? installed.find(linked->name) : installed.owner(file);
}

void NamedFiles::add_files(const env::Package& package, PathSet& to) const {
  for (const env::ListedFile file : env_.environment().packages().files(package)) {
    to.add_recorded(file.path);
    // libblas has nothing but links to another package's library.
    if (file.type == env::RecordedFile::Type::link && need_for(file.path) >= Need::library)
      to.add(env_.disk().resolve(path::join(env_.prefix(), file.path)).path);
  }
  if (!linked_packages_) return;
  if (const env::Package* linked = linked_packages_->find(package.name)) {
    for (const env::ListedFile file : linked_packages_->files(*linked)) to.add(path::join(linked_site_, file.path));
  }
}

bool NamedFiles::PathSet::contains(const std::string& path) const {
  const std::optional<std::string_view> relative = path::below(path, prefix_);
  return (relative && recorded_.contains(*relative)) || others_.contains(path);
}

bool NamedFiles::PathSet::has_any_starting_with(std::string_view relative) const {
  const std::string start = path::join(prefix_, relative);
  return std::ranges::any_of(recorded_, [&](std::string_view path) { return path.starts_with(relative); }) ||
         std::ranges::any_of(others_, [&](const std::string& path) { return path.starts_with(start); });
}

bool NamedFiles::is_own(const std::string& path) const {
  return own_.contains(path) ||
         std::ranges::any_of(starts_, [&](const std::string& start) { return path.starts_with(start); });
}

bool NamedFiles::is_for_python() const {
  const auto is_pythons = [&](const std::string& file) { return file.starts_with(env_.prefix() + "/lib/python"); };
  return !outside_.empty() || std::ranges::any_of(starts_, is_pythons) || own_.has_any_starting_with("lib/python");
}

bool NamedFiles::covers(const Root& root) const {
  const auto hides_it = [&](const python::Import& import) { return path::is_within(root.path, import.hidden); };
  if (std::ranges::any_of(outside_, hides_it)) return false;
  return is_own(root.path) || (root.kind == Root::Kind::module && required_.contains(root.path));
}

}  // namespace rpathfix::scan
