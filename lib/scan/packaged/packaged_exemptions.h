#pragma once

#include "scan/activated_env.h"
#include "scan/faults/fault.h"
#include "scan/roots/root.h"

/// What the failures of a package that has yet to ship do not prove. For any other, these are false.
namespace rpathfix::scan {

/// Whether one of its dependencies, which are not here, may bring the library to where the search would find it.
bool may_come_with_dependency(const ActivatedEnv& env, const Fault& fault, const Root& root);

/// Whether the library is in the prefix's lib, which every conda program searches, and only such a program is missing.
bool loads_in_any_conda_program(const ActivatedEnv& env, const Fault& fault, const Root& root);

/// Whether it is the signature of another package's file, which the installer left stale. Off a Mac, they all do.
bool is_installers_signature(const ActivatedEnv& env, const Fault& fault);

}  // namespace rpathfix::scan
