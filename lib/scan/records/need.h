#pragma once

#include <cstdint>
#include <string_view>

namespace rpathfix::scan {

/// What an installed file is needed for, as far as its path tells. Each matters more than those before it.
enum class Need : std::uint8_t {
  spare,     ///< Documentation, headers, tests and byte code, which people delete to save room.
  data,      ///< Only the package's own code would tell.
  optional,  ///< Code that most imports and commands do without.
  library,   ///< The simulation tells whether anything links it.
  code,      ///< Python's or R's.
  module,
  program,
};

/// `relative` is a path from the prefix.
Need need_for(std::string_view relative);

/// Whether an import, or python itself, starts with this file.
bool starts_import(std::string_view relative);

}  // namespace rpathfix::scan
