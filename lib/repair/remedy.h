#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/source.h"
#include "edit/editor.h"
#include "scan/faults/fault.h"

namespace rpathfix::repair {

/// One thing to do to one path.
struct Step {
  enum class Kind : std::uint8_t {
    edit,         ///< Change the load commands and sign. With no edits, only sign.
    move_prefix,  ///< Put the same file, with the new prefix written in.
    put_file,
    put_link,
  };
  Kind kind = Kind::edit;
  std::string path;  ///< A real path.
  std::string description;
  std::vector<edit::Edit> edits = {};
  SourcePtr content = {};
  std::uint32_t mode = 0;
  std::string target = {};
};

/// One way to mend something. It is only a proposal until a simulation has passed it.
struct Remedy {
  std::vector<Step> steps;
  std::string risk = {};  ///< Why it takes --unsafe, as a clause; "" if it is safe.
  /// The files that it puts in place must themselves load. Otherwise their faults are left for the next round.
  bool self_contained = false;
};

/// How far to look for remedies. Each takes in those before it.
enum class RemedyScope : std::uint8_t {
  in_place,  ///< An obstacle is only mended where it stands, which takes no search of the environment.
  safe,
  unsafe,
};

using Remedies = std::vector<Remedy>;
/// Each call gives the next few remedies, until there are none. It is for those that cost much to work out.
using MoreRemedies = std::function<Remedies()>;
using Faults = std::vector<const scan::Fault*>;

/// Failures that one remedy must end together, and the remedies to try, the least intrusive first.
struct Task {
  std::size_t finding = 0;  ///< A position in the diagnosis.
  Faults faults;
  std::string path = {};  ///< With no faults, the file at fault.
  Remedies remedies;
  MoreRemedies more = {};    ///< Unsafe ones, for when all of `remedies` are refused.
  std::string refusal = {};  ///< Why there is no remedy, as a clause.
};

}  // namespace rpathfix::repair
