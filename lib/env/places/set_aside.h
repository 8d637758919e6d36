#pragma once

#include <string>
#include <string_view>

#include "base/path.h"

/// A damaged package is moved out of a client's sight, and never deleted, until it has been replaced. conda would find
/// it under any name in the cache, so it goes one folder down.
namespace rpathfix::env {

inline constexpr std::string_view aside_name = ".rpathfix-aside.";

/// The folder that takes an extracted package. `mark` tells it from others.
inline std::string aside_folder(std::string_view extracted, std::string_view mark) {
  return path::join(path::parent(extracted), std::string(aside_name).append(mark));
}

inline bool is_set_aside(std::string_view extracted) {
  return path::leaf(path::parent(extracted)).starts_with(aside_name);
}

/// What bin/python points to while a client needs a python that starts, and the real one cannot.
inline constexpr std::string_view python_stand_in = "/usr/bin/false";

}  // namespace rpathfix::env
