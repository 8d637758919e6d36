#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rpathfix::package {

struct Provider {
  std::string package;  ///< On conda-forge: "libffi".
  /// What to install to get that very name: "libffi=3.3" where it is known, else the package. It is empty for a number
  /// of which the table knows only that today's package lacks it.
  std::string spec = {};
  bool is_superseded = false;  ///< Later versions of the package have, or will have, the library under another number.
  bool is_outdated = false;    ///< The table knows a later number.
};

/// The package that ships a well-known library, given its leaf name, from a built-in table.
std::optional<Provider> known_provider(std::string_view leaf);

/// What conda-forge most likely calls a wheel, given the name of the wheel or of its import.
std::string conda_name_of(std::string_view name);

/// Homebrew's formula for a well-known library, or "".
std::string_view known_formula(std::string_view leaf);

/// What a build must be linked with to get a well-known symbol, such as "-framework CoreFoundation"; or "".
std::string_view known_link_flag(std::string_view symbol);

/// Whether the table knows the library, under any number.
bool is_general_library(std::string_view leaf);

}  // namespace rpathfix::package
