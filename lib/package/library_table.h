#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rpathfix::package {

struct Provider {
  std::string package;  ///< On conda-forge: "libffi".
  std::string spec;     ///< What to install to get that very name: "libffi=3.3" where it is known, else the package.
  bool is_superseded = false;  ///< Later versions of the package have the library under another number.
};

/// The package that ships a well-known library, given its leaf name, from a built-in table.
std::optional<Provider> known_provider(std::string_view leaf);

/// Whether the table knows a later number for the library.
bool is_outdated(std::string_view leaf);

/// Homebrew's formula for a well-known library, or "".
std::string_view known_formula(std::string_view leaf);

/// What a build must be linked with to get a well-known symbol, such as "-framework CoreFoundation"; or "".
std::string_view known_link_flag(std::string_view symbol);

/// Whether the table knows the library, under any number.
bool is_general_library(std::string_view leaf);

}  // namespace rpathfix::package
