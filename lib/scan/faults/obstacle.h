#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "scan/activated_env.h"
#include "scan/faults/fault.h"

/// What stood in the way of a search that failed.
namespace rpathfix::scan {

/// Something that stood where the library should have been.
struct Obstacle {
  enum class Kind : std::uint8_t {
    missing_file,   ///< A package lists `path`, and it is gone, or is a soft link to a cached file that is.
    dangling_link,  ///< `path` is the last link on the way to something that no package lists.
    refused,        ///< `path` is there, and dyld would not have it.
  };
  Kind kind = Kind::refused;
  std::string path;
  const dyld::Attempt* attempt = nullptr;  ///< Points into the fault.
};

/// The first obstacle in the order of the search. One in a fallback folder is passed over when the environment
/// has the library, or another version of it, since the fallback was never meant to supply it.
std::optional<Obstacle> obstacle_of(const ActivatedEnv& env, const Fault& fault);

}  // namespace rpathfix::scan
