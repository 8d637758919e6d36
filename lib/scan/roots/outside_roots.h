#pragma once

#include <vector>

#include "scan/hosts/python_path.h"
#include "scan/roots/root.h"

namespace rpathfix::scan {

/// The compiled modules of an import that may lie anywhere, for any version of python, but for its tests.
std::vector<Root> modules_of(const ActivatedEnv& env, const python::Import& import);

}  // namespace rpathfix::scan
