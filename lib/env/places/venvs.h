#pragma once

#include <string>
#include <vector>

#include "base/variables.h"
#include "fs/disk.h"

namespace rpathfix::env {

/// The real prefixes of the venvs that were made from the environment at `base`. Nothing keeps a list of venvs, so
/// these are the ones in the usual places: at or above `cwd`, in the folders of the tools that manage venvs, and
/// behind a Jupyter kernel.
std::vector<std::string> venvs_made_from(const fs::Disk& disk, const Variables& variables, const std::string& cwd,
                                         const std::string& base);

}  // namespace rpathfix::env
