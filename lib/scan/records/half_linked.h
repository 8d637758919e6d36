#pragma once

#include <vector>

#include "scan/records/absent_packages.h"

namespace rpathfix::scan {

/// The conda packages of which site-packages has some code and lacks the rest, where no record lists that code.
std::vector<AbsentPackage> half_linked_packages(const ActivatedEnv& env);

}  // namespace rpathfix::scan
