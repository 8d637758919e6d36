#pragma once

#include <set>
#include <string>

#include "scan/activated_env.h"

namespace rpathfix::scan::python {

/// The top-level names that importing a package is sure to import, and that no folder of python's has. Some are built
/// into python. `start` is NAME.py or NAME/__init__.py. The code is read as text, and never run.
std::set<std::string> unfound_imports(const ActivatedEnv& env, const std::string& start);

}  // namespace rpathfix::scan::python
