#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "repair/remedy.h"
#include "scan/activated_env.h"

namespace rpathfix::repair {

/// The final bytes of one path, or its link.
struct Rendered {
  Step::Kind kind = Step::Kind::edit;
  SourcePtr content;  ///< Null for a link.
  std::uint32_t mode = 0;
  std::string target;
  std::vector<std::string> descriptions;
  std::set<std::size_t> remedies;  ///< Those that asked for it.
  bool without_room = false;       ///< Some edit did not fit.
};

/// The files that some remedies would write, in memory.
struct Draft {
  std::map<std::string, Rendered> files;
  /// Remedies that cannot be carried out: there is no room, or an earlier one wants something else at that path.
  /// Unless this is empty, `files` may hold parts of them.
  std::set<std::size_t> failed;
  std::set<std::string> without_room;  ///< Files whose header had no room for an edit.
};

/// A proof comes before files are written, and a forecast only says what a repair could do. Both bind every symbol. A
/// forecast trusts the signatures that it makes, and for a quick check those of the files that stay.
enum class VerifyMode : std::uint8_t { forecast, proof };

/// edit::edited() for a regular file on this disk, which is to be written to `destination`.
SourcePtr edited_file(const scan::ActivatedEnv& env, const std::string& path, const std::vector<edit::Edit>& edits,
                      const std::string& destination);

/// Remedies are known by their position, and a null one is left out. Each edited file is parsed again.
Draft draft_of(const scan::ActivatedEnv& env, const std::vector<const Remedy*>& remedies, VerifyMode mode);

}  // namespace rpathfix::repair
