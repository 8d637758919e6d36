#pragma once

#include <string>
#include <vector>

#include "env/environment.h"

namespace rpathfix::env {

/// The manifest of an environment's workspace, or the folder that holds it, or "".
std::string pixi_manifest_of(const Environment& environment);

/// What a workspace's manifest and lock file say of one of its environments. A file that cannot be read says nothing.
class PixiWorkspace {
 public:
  explicit PixiWorkspace(const Environment& environment);

  /// The conda package of that name that the lock file has for this environment and platform, or null.
  const Package* locked(const std::string& name) const;
  /// What the workspace calls the environment's platform: its subdir, or from pixi 0.71 a name of its own.
  const std::string& platform() const { return platform_; }
  /// The feature in which to name these packages; "" for the default one.
  std::string feature_for(const std::vector<std::string>& names) const;

 private:
  std::string name_;
  std::string manifest_;
  std::string platform_;
  std::vector<Package> locked_;
};

}  // namespace rpathfix::env
