#pragma once

#include <string>
#include <vector>

#include "scan/roots/root.h"

namespace rpathfix::scan {

// What one simulated process opens for a name. A file that a record lists and the disk lacks is among them, so that
// the process fails as the user's does.

/// The modules in the environment of an import such as "scipy.linalg". None if none of them is on the disk.
std::vector<Root> modules_of_import(const ActivatedEnv& env, const std::string& name);

/// The first of these that a package has: the program of that name, its modules, its libraries, another program, or the
/// modules of what it requires.
std::vector<Root> roots_of_package(const ActivatedEnv& env, const std::string& name);

}  // namespace rpathfix::scan
