#include "diagnose/scene.h"

#include <utility>

#include "base/digest.h"
#include "base/path.h"
#include "base/text.h"
#include "conda/discovery.h"

namespace rpathfix::diagnose {

Scene::Scene(std::shared_ptr<const Machine> machine, const std::string& prefix, bool loose)
    : machine_(std::move(machine)),
      environment_(machine_->environment(prefix)),
      loose_(loose),
      settings_(machine_->setup().dyld),
      host_(machine_->setup().host) {
  const Setup& setup = machine_->setup();
  if (!loose_) activation_ = conda::activation_settings(environment_, machine_->variables());
  settings_.variables = conda::activated(setup.inherited, activation_);
  for (const auto& [name, value] : setup.given) settings_.variables[name] = value;
  if (host_.empty() && !loose_) host_ = environment_.python();
}

ScenePtr Scene::with_view(std::shared_ptr<const fs::FileView> view) const {
  return std::make_shared<Scene>(machine_->with_view(std::move(view)), prefix(), loose_);
}

ScenePtr Scene::beside(const std::string& real_prefix) const { return std::make_shared<Scene>(machine_, real_prefix); }

const Inventory& Scene::inventory() const {
  return *inventory_.get(
      [&] { return std::make_unique<Inventory>(machine(), prefix(), loose_ ? 1 : limits::folder_depth); });
}

const conda::Cache& Scene::cache() const {
  return *cache_.get([&] { return std::make_unique<conda::Cache>(environment_, machine_->variables()); });
}

const std::vector<std::string>& Scene::neighbours() const {
  return neighbours_.get([&] {
    std::vector<std::string> prefixes =
        conda::find_environments(disk(), machine_->variables(), {.cwd = settings_.cwd, .prefix = prefix()});
    std::erase_if(prefixes, [&](const std::string& other) { return disk().same_folder(other, prefix()); });
    return prefixes;
  });
}

bool Scene::holds(const std::string& real_path) const {
  if (loose_ || !path::is_within(real_path, prefix())) return false;
  // A prefix that is still being made has nothing to mark it.
  return environment_.kind() == conda::Kind::folder || machine_->environment_holding(real_path) == &environment_;
}

const conda::Environment& Scene::home_of(const std::string& path) const {
  const conda::Environment* home = machine_->environment_holding(path);
  return home != nullptr ? *home : environment_;
}

std::vector<conda::Owner> Scene::owners(const std::string& path) const {
  const conda::Environment* home = machine_->environment_holding(path);
  return home != nullptr ? home->packages().owners(path) : std::vector<conda::Owner>();
}

const conda::Package* Scene::owner(const std::string& path) const {
  const std::vector<conda::Owner> all = owners(path);
  if (all.size() < 2) return all.empty() ? nullptr : all.front().package;
  const fs::Resolved place = disk().resolve_parent(path);
  if (const conda::Package* voucher = place.is_file() ? vouching_for(place.path) : nullptr) return voucher;
  return place && all.back().package->is_wheel() ? all.back().package : all.front().package;
}

const conda::Package* Scene::vouching_for(const std::string& real_path) const {
  return vouchers_.get(real_path, [&]() -> const conda::Package* {
    std::string hash;
    for (const conda::Owner& claim : owners(real_path)) {
      if (claim.file.expected_sha256().empty()) continue;
      if (hash.empty()) {
        const fs::OrErrno<SourcePtr> file = disk().open(real_path);
        if (!file) return nullptr;
        hash = sha256_hex(*file.value);
      }
      if (claim.file.expected_sha256() == hash) return claim.package;
    }
    return nullptr;
  });
}

const std::vector<std::string>& Scene::libraries_of(const conda::Package& package) const {
  return libraries_.get(&package, [&] {
    std::vector<std::string> libraries;
    for (const conda::RecordedFile& file : environment_.packages().files(package)) {
      const bool is_plain_so = text::contains(path::leaf(file.path), ".so") && path::parent(file.path) == "lib";
      if (!file.path.ends_with(".dylib") && !is_plain_so) continue;
      const fs::Resolved place = disk().resolve_parent(path::join(prefix(), file.path));
      if (place.is_file()) libraries.push_back(place.path);
    }
    return libraries;
  });
}

}  // namespace rpathfix::diagnose
