#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "macho/layout.h"

namespace rpathfix::macho {

/// LIEF copies every segment and parses every table of the file that it is given. So it is given this one, which has
/// the slice's header and only these commands.
std::vector<std::uint8_t> reduced_file(const SliceLayout& slice, std::span<const Command> commands);

}  // namespace rpathfix::macho
