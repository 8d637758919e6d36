#pragma once

#include <map>
#include <string>
#include <vector>

#include "env/records/history.h"
#include "fs/disk.h"

namespace rpathfix::env {

/// The other prefixes that the environment at the real path `prefix` was installed for, best evidence first.
std::vector<std::string> find_former_prefixes(const fs::Disk& disk, const std::string& prefix, const History& history);

/// The scripts in bin/ whose first line names a python that is not there, by the prefix of that python.
std::map<std::string, std::vector<std::string>> scripts_without_python(const fs::Disk& disk, const std::string& prefix);

}  // namespace rpathfix::env
