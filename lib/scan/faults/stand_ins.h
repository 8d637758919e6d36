#pragma once

#include <vector>

#include "scan/activated_env.h"
#include "scan/faults/fault.h"

namespace rpathfix::scan {

/// The failures of a trace, and the searches that succeed only because a copy from outside stands in for a library
/// that the environment has or should have.
std::vector<Fault> faults_in(const ActivatedEnv& env, const dyld::Trace& trace);

}  // namespace rpathfix::scan
