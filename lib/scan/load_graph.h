#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "scan/activated_env.h"

namespace rpathfix::scan {

/// A file that needs a library, directly or not.
struct NeedingFile {
  std::string path;
  /// The position among the others of the library that it names on the shortest way, unless it names this one itself.
  std::optional<std::size_t> through = {};
};

struct NeededLibrary {
  std::string path;                    ///< A real path, or "" for one that is asked for and is absent.
  std::string load_path;               ///< How an absent one is asked for.
  std::vector<NeedingFile> needed_by;  ///< The nearest first.
};

/// Who asks for what, in all the processes of an environment.
struct LoadGraph {
  using Requesters = std::map<std::string, std::set<std::string>>;
  Requesters of_file;    ///< By real path.
  Requesters of_absent;  ///< By load path.
  /// Each last name under which a file is found or lies, with its real path.
  std::set<std::pair<std::string, std::string>> names;
};

LoadGraph load_graph_of(const ActivatedEnv& env);

/// The libraries that a name stands for, and who in the environment needs each. The name is an absolute path, a file's
/// name, a package, or a library's name without its number and ending.
std::vector<NeededLibrary> libraries_named(const ActivatedEnv& env, const LoadGraph& graph, const std::string& name);

}  // namespace rpathfix::scan
