#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rpathfix::diagnose {

/// A folder that dyld looked in.
struct Place {
  enum class Outcome : std::uint8_t { absent, refused, broken_link, link_loop };
  std::string folder;
  Outcome outcome = Outcome::absent;
  std::string link_target = {};  ///< Of a broken link, as written.
};

/// A finding in words, for someone who has never heard of an rpath.
struct Description {
  std::string message;
  std::vector<std::string> sentences;
  std::vector<Place> places = {};
  std::vector<std::string> advice = {};  ///< What can be done by hand, each as a clause.
};

}  // namespace rpathfix::diagnose
