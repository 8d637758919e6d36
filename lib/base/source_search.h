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

/// Whether it has no NUL, which is how conda tells, and is small enough to be read whole.
bool is_text(const Source& content);

/// The bytes up to the next NUL, or nothing if none follows.
std::optional<std::string> c_string_at(const Source& content, std::uint64_t offset);

}  // namespace rpathfix
