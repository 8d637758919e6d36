#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "env/records/package.h"

namespace rpathfix::package {

/// The builds in what `search --json` of conda, mamba, micromamba or pixi prints, or the releases in what `pip index
/// versions` does. There are none if it says that it has found none. Nothing for any other text.
std::optional<std::vector<env::Package>> parse_listing(std::string_view text);

}  // namespace rpathfix::package
