#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/source.h"
#include "macho/image.h"

/// All of a slice's load commands and symbols, for people. A check reads far less, and does not come here.
/// The slice must have no damage.
namespace rpathfix::macho {

struct ListedCommand {
  std::string name;  ///< Such as "LC_RPATH".
  std::uint32_t size = 0;
  std::vector<std::string> details;  ///< Lines.
};

std::vector<ListedCommand> list_commands_of(const Slice& slice);

struct ListedSymbol {
  std::string name;
  std::string library;  ///< The load path that it is imported or re-exported from, if it names one.
  bool weak = false;
};

/// Each list is sorted by name.
struct ListedSymbols {
  std::vector<ListedSymbol> imports;
  std::vector<ListedSymbol> exports;
};

/// Throws `malformed` or `limit`.
ListedSymbols list_symbols_of(const Source& file, const Slice& slice);

}  // namespace rpathfix::macho
