#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "dyld/search/overrides.h"
#include "dyld/trace.h"

namespace rpathfix::dyld {

/// The stack of images whose rpaths a search may use, innermost first. Images without any are left out.
struct LoadChain {
  ImageIndex image = 0;
  const LoadChain* previous = nullptr;
};

/// One library to be found.
struct Request {
  Search::Kind kind = Search::Kind::dependency;
  std::string load_path;
  std::optional<ImageIndex> requester;
  const LoadChain* rpaths = nullptr;
  /// Whether a relative load path is looked for through the rpaths, as the argument of dlopen is.
  bool as_dlopen = false;
  /// Whether DYLD_LIBRARY_PATH and the fallbacks apply. Only macOS 11 ever does without them.
  bool searches = true;

  bool is_dlopen() const { return kind == Search::Kind::dlopen; }
  bool is_dependency() const { return kind == Search::Kind::dependency; }
};

/// A path to try, and why.
struct Candidate {
  std::string path;
  Origin origin = Origin::load_path;
  std::string_view detail;          ///< The rpath as written, or the variable's name.
  std::optional<ImageIndex> owner;  ///< The image that holds the rpath or the variable.
  bool disk_only = false;           ///< The shared cache is not asked.

  /// Another path with the same reason.
  Candidate at(std::string other) const { return {std::move(other), origin, detail, owner, disk_only}; }
  /// A path that comes from a variable or a default fallback folder.
  static Candidate from(const Element& element, std::string path) {
    return {std::move(path), element.variable.empty() ? Origin::fallback : Origin::variable, element.variable,
            element.embedded ? std::optional<ImageIndex>(0) : std::nullopt};
  }
};

/// Takes each candidate in turn. Returning true ends the search, and every function that lists candidates passes
/// that on.
using Visit = std::function<bool(const Candidate&)>;

}  // namespace rpathfix::dyld
