#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "scan/activated_env.h"
#include "scan/faults/fault.h"
#include "scan/roots/named_files.h"
#include "scan/roots/root.h"

namespace rpathfix::scan {

/// What to judge in an environment. With no paths, roots or names, it is the whole environment.
struct Scope {
  std::vector<std::string> paths = {};  ///< Absolute paths of files and folders.
  std::vector<Root> roots = {};
  std::vector<std::string> names = {};  ///< Of imports and packages; see NamedFiles.
  /// A post-link script's files. The faults of their host are not theirs, and only they may be repaired.
  bool files_alone = false;
  /// More packages may yet be linked, so a library that is nowhere in the environment is no fault.
  bool still_linking = false;
  bool searches_alone = false;  ///< Symbols and signatures are left out, as when only the traces are wanted.

  bool whole() const { return paths.empty() && roots.empty() && names.empty() && !files_alone; }
  /// A recipe's test, which holds every file to loading.
  bool is_strict() const { return files_alone && !still_linking; }
};

/// An image that some root loads.
struct Reached {
  const dyld::ImageFile* file = nullptr;  ///< Null in the shared cache.
  const macho::Slice* slice = nullptr;    ///< Likewise. It is the one that the first root loads.
  std::vector<std::size_t> roots;         ///< Those that bring it in themselves, and not through their host.
};

/// A library that answered one of a file's load commands.
struct FoundLibrary {
  std::string requester;
  std::string load_path;
  std::string path;   ///< Under the name that was asked for, which may be a link.
  std::string rpath;  ///< That led to it, as written; or "".

  auto operator<=>(const FoundLibrary&) const = default;
};

/// What came of simulating every root in a scope.
struct Survey {
  Scope scope;
  const NamedFiles* named = nullptr;    ///< What its names stand for, or null. The environment keeps it.
  std::vector<python::Import> outside;  ///< The imports in the scope that python finds outside the environment.
  std::vector<Root> roots;
  std::vector<Fault> faults;              ///< Each once, and only those that are worth a word.
  std::map<std::string, Reached> images;  ///< By real path.
  /// Searches for a bare name that a fallback folder answered with a file outside the environment.
  std::vector<Fault> fallback_hits;
  /// For a package that has yet to ship: what its files need and find, and what only its dependencies may bring.
  std::vector<FoundLibrary> packaged_needs;
  std::vector<std::string> left_to_dependencies;
  /// For files outside an environment: the libraries that they find only if a program's rpath leads there.
  std::vector<std::string> left_to_host;
  std::vector<std::string> closed_folders;
  std::vector<std::string> not_code;  ///< Paths in the scope that turned out to be scripts, data or the like.
};

/// Is shown each root with its trace, by one thread. A survey does not keep the traces.
using TraceObserver = std::function<void(const Root&, const dyld::Trace&)>;

/// The result does not depend on the number of threads.
Survey survey(const ActivatedEnv& env, const Scope& scope, const TraceObserver& observe = {});

}  // namespace rpathfix::scan
