#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cure/cure.h"

/// What a search asks of its caller, since the library starts no process. rpathfix/search.h has the contract.
namespace rpathfix::cure {

struct Query {
  std::string name;
  std::string subdir;
  Words channels;
  bool is_wheel = false;
  installers::Steps commands;
};

struct Catalog {
  std::function<std::vector<Package>(const Query&)> list;
  /// Returns where it has put the build, or "" for the usual place.
  std::function<std::string(const Package&, const installers::Steps& commands)> fetch;
  std::string scratch;
  std::size_t most_downloads = 0;
  std::uint64_t most_bytes = 0;
};

/// Some builds that were tried together, and do not work.
struct Attempt {
  Words builds;
  std::string reason;  ///< A clause.
};

}  // namespace rpathfix::cure
