#pragma once

#include <string>
#include <vector>

#include "base/variables.h"
#include "fs/disk.h"

namespace rpathfix::env {

/// A Jupyter kernelspec.
struct Kernel {
  std::string name;          ///< Its folder's name, which `jupyter kernelspec list` shows.
  std::string display_name;  ///< What a notebook's menu shows.
  std::string prefix;        ///< The real prefix of the environment that it runs, or "" if that cannot be told.
};

/// The kernels in JUPYTER_PATH, the user's folders, the active environment, `prefixes` and the system's folders.
std::vector<Kernel> find_kernels(const fs::Disk& disk, const Variables& variables,
                                 const std::vector<std::string>& prefixes);

/// Those that run the environment at `prefix`, each name once.
std::vector<Kernel> kernels_running(const fs::Disk& disk, const Variables& variables, const std::string& prefix);

}  // namespace rpathfix::env
