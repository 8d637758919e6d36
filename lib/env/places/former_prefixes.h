#pragma once

#include <string>
#include <vector>

#include "env/environment.h"

namespace rpathfix::env {

FormerPrefixes find_former_prefixes(const Environment& environment);

}  // namespace rpathfix::env
