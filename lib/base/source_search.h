#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"

/// Searches that never hold a large library in memory whole.
namespace rpathfix {

/// Where `wanted` starts, each time.
std::vector<std::uint64_t> offsets_of(const Source& content, std::string_view wanted);

/// The bytes up to the next NUL, or nothing if none follows.
std::optional<std::string> c_string_at(const Source& content, std::uint64_t offset);

}  // namespace rpathfix
