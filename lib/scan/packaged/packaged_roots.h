#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scan/roots/root.h"

/// The roots among a package's own files. A check of an environment gives a file the benefit of the doubt when nothing
/// is known to load it. Its own package does not: it was shipped to be loaded.
namespace rpathfix::scan {

/// As named_root(), but a program for Linux is a root too, unless its package is for Linux.
std::optional<Root> strict_root(const ActivatedEnv& env, const std::string& path);

/// The same for every file of an inventory, as if each were named.
std::vector<Root> strict_roots_in(const ActivatedEnv& env, const Inventory& inventory);

/// For an environment that has packaged(). It leaves out what a package keeps for other systems.
std::vector<Root> packaged_roots(const ActivatedEnv& env);

}  // namespace rpathfix::scan
