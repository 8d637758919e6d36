#pragma once

#include <span>
#include <string>
#include <vector>

#include "scan/roots/named_files.h"
#include "scan/roots/root.h"

namespace rpathfix::scan {

/// The roots that a listing of the disk passes over, though records show that python counts on them: modules and
/// libraries that are gone, and a wheel's only libraries when they are for another architecture.
std::vector<Root> roots_from_records(const ActivatedEnv& env);

/// The imports that are named, and the packages that are named or required, whose python code is gone. It takes a
/// record's whole list of files, so a check of the whole environment does without it.
std::vector<Root> lost_sources(const ActivatedEnv& env, const NamedFiles& named);

/// The paths that the records list as modules or libraries, and that are in this folder or below it.
std::span<const std::string> listed_binaries_in(const ActivatedEnv& env, const std::string& folder);

}  // namespace rpathfix::scan
