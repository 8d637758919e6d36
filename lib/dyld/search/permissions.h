#pragma once

#include <optional>
#include <string>

#include "dyld/trace.h"

namespace rpathfix::dyld {

/// What the kernel lets dyld do for a program. The defaults are those of an ordinary one.
struct Permissions {
  bool at_paths = true;            ///< Expand @executable_path, and the program's own @loader_path.
  bool path_variables = true;      ///< Obey DYLD_* variables, and open relative paths.
  bool embedded_variables = true;  ///< Obey LC_DYLD_ENVIRONMENT.
  bool classic_fallbacks = true;   ///< Fall back on folders that are not the system's.
  bool insert_failures = false;    ///< Go on without an inserted library that does not load.
  /// Set under library validation: libraries must be Apple's or this team's.
  std::optional<std::string> required_team;
};

/// Judges by the program's signature, mode and sections.
Permissions permissions_of(const LoadedImage& program);

}  // namespace rpathfix::dyld
