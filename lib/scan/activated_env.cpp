#include "scan/activated_env.h"

#include <optional>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "env/places/parcel.h"
#include "scan/roots/named_files.h"

namespace rpathfix::scan {

ActivatedEnv::ActivatedEnv(std::shared_ptr<const Machine> machine, const std::string& prefix, Subject subject)
    : machine_(std::move(machine)),
      environment_(machine_->environment(prefix)),
      subject_(std::move(subject)),
      settings_(machine_->setup().dyld),
      host_(machine_->setup().host) {
  const Setup& setup = machine_->setup();
  if (!loose()) activation_ = env::activation_settings(environment_, machine_->variables());
  settings_.variables = env::activated(setup.inherited, activation_);
  for (const auto& [name, value] : setup.given) settings_.variables[name] = value;
  if (host_.empty() && !loose() && !setup.no_host) host_ = environment_.python();
}

ActivatedEnvPtr ActivatedEnv::with_view(std::shared_ptr<const fs::FileView> view, bool with_symbols) const {
  return std::make_shared<ActivatedEnv>(machine_->with_view(std::move(view), with_symbols), prefix(), subject_);
}

ActivatedEnvPtr ActivatedEnv::with_setup(Setup setup) const {
  return std::make_shared<ActivatedEnv>(machine_->with_setup(std::move(setup)), prefix(), subject_);
}

ActivatedEnvPtr ActivatedEnv::beside(const std::string& real_prefix) const {
  return std::make_shared<ActivatedEnv>(machine_, real_prefix);
}

ActivatedEnvPtr ActivatedEnv::shared_base() const {
  const std::optional<env::Venv>& venv = environment_.venv();
  const bool is_shared = venv && venv->system_site_packages && !venv->base_prefix.empty() &&
                         machine_->environment(venv->base_prefix).kind() != env::Kind::folder;
  return is_shared ? beside(venv->base_prefix) : nullptr;
}

bool ActivatedEnv::is_for_linux() const {
  const dyld::ImageFile* python = loose() ? nullptr : machine_->file(environment_.python());
  if (python == nullptr || python->image().format != macho::Format::elf) return false;
  // One Linux package among those for macOS is damage.
  std::ptrdiff_t lead = 0;
  for (const env::Package* package : environment_.packages().all()) {
    lead += package->subdir.starts_with("linux") ? 1 : package->subdir.starts_with("osx") ? -1 : 0;
  }
  return lead >= 0;
}

const Inventory& ActivatedEnv::inventory() const {
  const std::size_t depth = !loose() ? limits::folder_depth : env::is_common_ground(prefix()) ? 0 : 1;
  return *inventory_.get([&] { return std::make_unique<Inventory>(machine(), prefix(), depth); });
}

const Inventory& ActivatedEnv::inventory_of(const std::string& real_folder, std::size_t depth) const {
  return *other_inventories_.get(std::to_string(depth) + real_folder,
                                 [&] { return std::make_unique<Inventory>(machine(), real_folder, depth); });
}

const python::SearchPath& ActivatedEnv::python_path() const {
  return python_path_.get([&] { return python::SearchPath(environment_, settings_.variables, settings_.cwd); });
}

const NamedFiles& ActivatedEnv::named_files(const std::vector<std::string>& names) const {
  return *named_files_.get(text::join(names, "/"), [&] { return std::make_shared<NamedFiles>(*this, names); });
}

const std::vector<LostFile>& ActivatedEnv::lost_files() const {
  return lost_files_.get([&] { return lost_files_of(*this); });
}

const std::vector<AbsentPackage>& ActivatedEnv::absent_packages() const {
  return absent_packages_.get([&] { return absent_packages_of(*this); });
}

const Packing& ActivatedEnv::packing() const {
  return packing_.get([&] { return packing_of(*this); });
}

const std::vector<PrefixHolder>& ActivatedEnv::prefix_holders() const {
  return prefix_holders_.get([&] { return prefix_holders_of(*this); });
}

const package::Cache& ActivatedEnv::cache() const {
  return *cache_.get([&] { return std::make_unique<package::Cache>(environment_, machine_->variables()); });
}

const std::vector<std::string>& ActivatedEnv::neighbours() const {
  return neighbours_.get([&] {
    std::vector<std::string> prefixes = machine_->environments_around(prefix());
    // A folder is listed once, but it may be under another of its names.
    if (std::erase(prefixes, prefix()) == 0)
      std::erase_if(prefixes, [&](const std::string& other) { return disk().same_folder(other, prefix()); });
    return prefixes;
  });
}

bool ActivatedEnv::holds(const std::string& real_path) const {
  if (loose()) return false;
  // Below the top, a file is of its folder's area, and a folder has many.
  const std::string_view folder = path::parent(real_path);
  const bool is_as_folder =
      folder.size() > prefix().size() && path::is_within(folder, prefix()) && disk().resolve(real_path).is_file();
  const std::string place = is_as_folder ? std::string(folder) : real_path;
  return held_.get(place, [&] { return env::belongs_to_prefix(env::area_of(disk(), prefix(), place)); });
}

const env::Environment& ActivatedEnv::home_of(const std::string& path) const {
  const env::Environment* home = machine_->environment_holding(path);
  return home != nullptr ? *home : environment_;
}

std::vector<env::Owner> ActivatedEnv::owners(const std::string& path) const {
  const env::Environment* home = machine_->environment_holding(path);
  return home != nullptr ? home->packages().owners(path) : std::vector<env::Owner>();
}

const env::Package* ActivatedEnv::owner(const std::string& path) const {
  const std::vector<env::Owner> all = owners(path);
  if (all.empty()) return loose() || !path.ends_with(".so") ? nullptr : python_path().editable_owner(path);
  if (all.size() == 1) return all.front().package;
  const fs::Resolved place = disk().resolve_parent(path);
  if (const env::Package* installer = place.is_file() ? owner_with_matching_hash(place.path) : nullptr)
    return installer;
  return place && all.back().package->is_wheel() ? all.back().package : all.front().package;
}

const env::Package* ActivatedEnv::owner_with_matching_hash(const std::string& real_path) const {
  const dyld::ImageFile* file = machine_->file(real_path);
  if (file == nullptr) return nullptr;
  for (const env::Owner& claim : owners(real_path)) {
    if (!claim.file.expected_sha256().empty() && claim.file.expected_sha256() == file->sha256()) return claim.package;
  }
  return nullptr;
}

const std::vector<std::string>& ActivatedEnv::libraries_of(const env::Package& package) const {
  return libraries_.get(&package, [&] {
    std::vector<std::string> libraries;
    for (const env::ListedFile file : environment_.packages().files(package)) {
      const bool is_plain_so = text::contains(path::leaf(file.path), ".so") && path::parent(file.path) == "lib";
      if (!file.path.ends_with(".dylib") && !is_plain_so) continue;
      const fs::Resolved place = disk().resolve_parent(path::join(prefix(), file.path));
      if (place.is_file()) libraries.push_back(place.path);
    }
    return libraries;
  });
}

}  // namespace rpathfix::scan
