#pragma once

#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "dyld/trace.h"

namespace rpathfix::dyld {

/// Why a file is refused, in dyld's words.
struct Rejection {
  Outcome outcome = Outcome::damaged;
  std::string reason;
};

/// The result of one check: nothing if the file passes.
using Objection = std::optional<Rejection>;

template <typename... Args>
Rejection rejected(Outcome outcome, fmt::format_string<Args...> format, Args&&... args) {
  return {outcome, fmt::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Rejection damaged(fmt::format_string<Args...> format, Args&&... args) {
  return rejected(Outcome::damaged, format, std::forward<Args>(args)...);
}

}  // namespace rpathfix::dyld
