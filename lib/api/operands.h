#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "api/session.h"
#include "scan/survey.h"

/// From what the user gave, a path or a name, to what is simulated.
namespace rpathfix::api {

/// One for each environment, by prefix. With no operands, each chosen environment is judged whole. Throws `not-found`.
std::vector<std::pair<scan::ActivatedEnvPtr, scan::Scope>> scopes_of(const Session& session,
                                                                     const std::vector<std::string>& operands);

/// One program, or files that one host opens.
struct NamedRoots {
  scan::ActivatedEnvPtr env;
  std::vector<scan::Root> roots;
};

/// What `tree` shows for an import or a package. Nothing if the operand is a path, or names nothing. Throws
/// `bad-option` if no compiled code goes with the name.
std::optional<NamedRoots> roots_to_trace(const Session& session, const std::string& operand);

}  // namespace rpathfix::api
