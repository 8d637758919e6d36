#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace rpathfix {

struct Progress {
  std::string stage = {};  ///< "unpacking", "scanning", "loading" or "verifying".
  std::size_t done = {};
  std::size_t total = {};  ///< Zero while it is not known.
};

/// What to look at, and on what kind of Mac. Every field may be left out; later releases only append fields.
struct Options {
  /// A conda environment, a venv or a python installation. With no `prefix`, `name` or `all_envs`, a file belongs to
  /// the environment that holds it, and the whole environment means the active one. In a pixi workspace it
  /// means the workspace's, unless a venv or a conda environment other than a base is active.
  std::string prefix = {};
  std::string name = {};
  bool all_envs = {};

  /// A folder that stands for the Mac's `/`. Every other path is then a Mac path, nothing outside it is read, and
  /// this process's own variables and working directory are ignored.
  std::string sysroot = {};
  /// These win over the variables that activating the environment sets, which win over this process's.
  std::map<std::string, std::string> variables = {};
  /// Where relative paths start, both ours and those of the simulated process. Default: ours, or `/` in a sysroot.
  std::string cwd = {};

  std::string macos = {};  ///< Such as "15.4". Default: this Mac's version, else the newest that is known.
  std::string arch = {};   ///< "arm64" or "x86_64". Default: that of the program.
  std::string host = {};   ///< The program that calls dlopen. Default: the environment's python.

  /// Do not look for missing symbols or bad signatures. Repairs are still fully verified.
  bool quick = {};
  /// Rules whose findings are neither reported nor repaired. "RULE:GLOB" holds only for the files that match.
  std::vector<std::string> ignore = {};
  unsigned jobs = {};  ///< Threads. Default: one for each core. Results do not depend on it.

  /// Called during long work, on the thread that asked for it, and by one thread at a time. Returning false stops the
  /// work with Error "cancelled". It may use the Inspector; such a call reports no progress.
  std::function<bool(const Progress&)> progress = {};

  /// Modules are opened by a program that has no rpaths and defines no symbols, as when R or Julia embeds python.
  bool no_host = {};
  /// Files that macOS was seen to refuse. A duplicate rpath or an unsound signature in one of them is then an error,
  /// even where the simulated release would let it pass.
  std::vector<std::string> refused = {};
  /// Leave out this process's DYLD_* variables. Those of `variables` and of activation still count.
  bool ignore_dyld_variables = {};
  /// check() judges its paths as on another Mac, where nothing exists but they and the system.
  bool standalone = {};

  /// Several environments, by prefix and by name, in the place of `prefix`, `name` or `all_envs`. What works on one
  /// environment alone, such as explain() or undo(), throws "bad-option" for several.
  std::vector<std::string> prefixes = {};
  std::vector<std::string> names = {};
};

}  // namespace rpathfix
