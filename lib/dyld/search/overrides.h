#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace rpathfix::dyld {

struct Config;

/// One element of a colon-separated variable.
struct Element {
  std::string text;
  std::string_view variable;  ///< Empty for a default fallback folder.
  bool embedded = false;      ///< From LC_DYLD_ENVIRONMENT.
};

using Elements = std::vector<Element>;

/// The folders of a variable for libraries, and of its twin for frameworks.
struct Folders {
  Elements libraries;
  Elements frameworks;

  const Elements& of(bool framework) const { return framework ? frameworks : libraries; }
};

/// What the variables and the program's LC_DYLD_ENVIRONMENT ask of the search. They are read once, at launch.
struct Overrides {
  Folders first;              ///< DYLD_LIBRARY_PATH and DYLD_FRAMEWORK_PATH.
  Folders fallbacks;          ///< DYLD_FALLBACK_*_PATH. An empty list is a variable that is not set.
  Folders default_fallbacks;  ///< What those replace.
  Folders versioned;          ///< DYLD_VERSIONED_*_PATH.
  Elements suffixes;
  Elements inserted;
  Elements ld_library_path;  ///< Only macOS 11 obeys it.
  Elements roots;            ///< DYLD_ROOT_PATH, likewise.
  /// The file from a versioned folder that stands in for an install name.
  std::map<std::string, Element, std::less<>> newer_versions;

  /// Whether they put the shared cache in the mode in which files on disk beat it.
  bool unseat_cache() const;
};

/// Uses every part of `config` but its overrides.
Overrides read_overrides(const Config& config);

}  // namespace rpathfix::dyld
