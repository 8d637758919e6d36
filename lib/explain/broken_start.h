#pragma once

#include "explain/explanation.h"

namespace rpathfix::explain {

/// For a text with no loader error, in which a command or an import fails for want of a file. It checks the whole
/// environment, and keeps the errors about how that is installed. False if there are none, or `env` is null.
bool explain_broken_start(const paste::Symptoms& symptoms, const scan::ActivatedEnvPtr& env, Explanation& explanation);

}  // namespace rpathfix::explain
