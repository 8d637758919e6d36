#pragma once

#include <span>
#include <string>
#include <vector>

#include "scan/roots/root.h"

namespace rpathfix::scan {

/// The roots that a listing of the disk passes over, though records show that python counts on them: a wheel's only
/// libraries, when they are for another architecture.
std::vector<Root> roots_from_records(const ActivatedEnv& env);

/// The paths that the records list as modules or libraries, and that are in this folder or below it.
std::span<const std::string> listed_binaries_in(const ActivatedEnv& env, const std::string& folder);

}  // namespace rpathfix::scan
