#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/variables.h"
#include "fs/disk.h"

/// Where the clients keep things: their roots, and the folders that variables name.
namespace rpathfix::env {

/// Whether a real prefix is the root of an installation, which its client calls "base".
bool is_root(const fs::Disk& disk, const std::string& prefix);

/// The root that an environment lies in or is, going by its path.
std::string root_of(const std::string& prefix);

/// The real roots that the variables point to: those of the installations that the user's shell is set up for.
std::vector<std::string> roots_in_use(const fs::Disk& disk, const Variables& variables);

/// Those, the root of `prefix` if one is given, and the installations in the usual places.
std::vector<std::string> all_roots(const fs::Disk& disk, const Variables& variables, const std::string& prefix);

/// The folders in a variable, with ~ and $NAME expanded.
std::vector<std::string> folders_in_variable(const Variables& variables, std::string_view name, char separator = ':');

/// A path with a leading ~ and each $NAME expanded; "" if one is not set.
std::string expand_path(std::string_view path, const Variables& variables);

}  // namespace rpathfix::env
