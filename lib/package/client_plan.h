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

/// The JSON in what a client printed. conda ends each report of progress with a zero byte, and a client or its plugins
/// may print lines of their own first.
std::string_view last_document_in(std::string_view text);

/// Why a client failed, from what it printed on standard output with --json; or "".
std::string complaint_in(std::string_view output);

}  // namespace rpathfix::package
