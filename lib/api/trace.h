#pragma once

#include <string>

#include "rpathfix/trace.h"

namespace rpathfix::api {

class Session;

/// Inspector::trace(). Throws `not-found` if nothing is there, not even a dangling link.
Trace trace_operand(const Session& session, const std::string& file);

/// Inspector::trace_dlopen().
Trace trace_dlopen(const Session& session, const std::string& name);

/// An entry of a pasted error's list, of which nothing else is known.
Attempt pasted_attempt(std::string path, std::string reason);

}  // namespace rpathfix::api
