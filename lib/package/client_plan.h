#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "env/records/package.h"

namespace rpathfix::package {

/// What a client would do to one environment. Of each package, only its name, version, build, channel and subdir are
/// known for sure.
struct ClientPlan {
  std::string prefix = {};       ///< Empty if the client does not say.
  std::string environment = {};  ///< pixi gives a name instead,
  std::string subdir = {};       ///< and a plan for each platform.
  std::vector<env::Package> unlink = {};
  std::vector<env::Package> link = {};
};

/// Reads what conda, mamba or micromamba prints with --dry-run --json, or what `pixi update` does. There is no plan
/// when there is nothing to do. Throws `malformed` for any other text, and if the client failed.
std::vector<ClientPlan> parse_client_plans(std::string_view text);

}  // namespace rpathfix::package
