#include "scan/env_selector.h"

#include <utility>

#include "base/path.h"
#include "env/places/discovery.h"

namespace rpathfix::scan {

EnvSelector::EnvSelector(std::shared_ptr<const Machine> machine, std::string named_prefix)
    : machine_(std::move(machine)), named_prefix_(std::move(named_prefix)) {}

std::string EnvSelector::active_prefix() const {
  return env::active_environment(machine_->disk(), machine_->variables()).value_or("");
}

std::string EnvSelector::default_prefix() const {
  if (!named_prefix_.empty()) return named_prefix_;
  return env::implied_environment(machine_->disk(), machine_->variables(), machine_->setup().dyld.cwd).value_or("");
}

ActivatedEnvPtr EnvSelector::at(const std::string& real_prefix) const {
  return envs_.get(real_prefix, [&] { return std::make_shared<ActivatedEnv>(machine_, real_prefix); });
}

ActivatedEnvPtr EnvSelector::holding(const std::string& path) const {
  const env::Environment* home = machine_->environment_holding(path);
  return home == nullptr ? nullptr : at(home->prefix());
}

ActivatedEnvPtr EnvSelector::active_or_around(const std::string& absolute_path) const {
  if (const std::string active = active_prefix(); !active.empty()) return at(active);
  const fs::Resolved& real = machine_->disk().resolve(absolute_path);
  const std::string folder = real.is_folder() ? real.path : std::string(path::parent(real.path));
  return loose_envs_.get(
      folder, [&] { return std::make_shared<ActivatedEnv>(machine_, folder, Subject{Subject::Kind::loose_files}); });
}

ActivatedEnvPtr EnvSelector::for_path(const std::string& absolute_path) const {
  if (!named_prefix_.empty()) return at(named_prefix_);
  for (const std::string& path : {absolute_path, machine_->disk().resolve(absolute_path).path}) {
    if (ActivatedEnvPtr env = holding(path)) return env;
  }
  return active_or_around(absolute_path);
}

}  // namespace rpathfix::scan
