#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "env/environment.h"

namespace rpathfix::env {

/// A repair that relocates only some files takes away the signs of the move. So it lists the rest in this file, each as
/// a line with its former prefix, a tab, and its path from the prefix.
inline constexpr std::string_view unmoved_list = "etc/rpathfix-unmoved.txt";

FormerPrefixes find_former_prefixes(const Environment& environment);

}  // namespace rpathfix::env
