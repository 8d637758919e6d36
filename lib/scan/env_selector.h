#pragma once

#include <memory>
#include <string>

#include "base/memo.h"
#include "scan/activated_env.h"

namespace rpathfix::scan {

/// Picks the environment in which to judge a file, and activates each one once. Threads may share it.
class EnvSelector {
 public:
  /// `named_prefix` is the real prefix that the user chose, or "".
  EnvSelector(std::shared_ptr<const Machine> machine, std::string named_prefix);

  const Machine& machine() const { return *machine_; }

  /// These are real prefixes, or "". The default is the named one, and otherwise env::implied_environment().
  const std::string& named_prefix() const { return named_prefix_; }
  std::string active_prefix() const;
  std::string default_prefix() const;

  ActivatedEnvPtr at(const std::string& real_prefix) const;
  /// Null for a path that belongs to no environment.
  ActivatedEnvPtr holding(const std::string& path) const;
  /// For a file or folder that nothing else places: the active environment, and otherwise a loose one around it.
  ActivatedEnvPtr active_or_around(const std::string& absolute_path) const;
  /// The named environment, else the one that holds the path or what it leads to, else active_or_around().
  ActivatedEnvPtr for_path(const std::string& absolute_path) const;

 private:
  std::shared_ptr<const Machine> machine_;
  std::string named_prefix_;
  Memo<std::string, ActivatedEnvPtr> envs_;
  Memo<std::string, ActivatedEnvPtr> loose_envs_;
};

}  // namespace rpathfix::scan
