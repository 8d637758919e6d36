#pragma once

#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "rpathfix/error.h"

namespace rpathfix {

/// The values of Error::code(), so that a misspelt one does not compile.
namespace errc {
inline constexpr const char* bad_option = "bad-option";
inline constexpr const char* not_found = "not-found";
inline constexpr const char* io = "io";
inline constexpr const char* malformed = "malformed";
inline constexpr const char* limit = "limit";
inline constexpr const char* no_room = "no-room";
inline constexpr const char* frozen = "frozen";
inline constexpr const char* locked = "locked";
inline constexpr const char* changed = "changed";
inline constexpr const char* cancelled = "cancelled";
inline constexpr const char* half_applied = "half-applied";
}  // namespace errc

template <typename... Args>
[[noreturn]] void fail(const char* code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

[[noreturn]] inline void fail_as_changed(std::string_view path) {
  fail(errc::changed, "{} has changed since it was read; try again when no other program is changing it", path);
}

/// For a handler that takes an Error for a fact about a file, such as damage. A read that failed, or that met another
/// file than before, tells nothing about the file: the job cannot be done.
inline void rethrow_if_read_failed(const Error& error) {
  if (error.code() == errc::io || error.code() == errc::changed) throw error;
}

}  // namespace rpathfix
