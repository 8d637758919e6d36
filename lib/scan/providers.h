#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scan/activated_env.h"
#include "scan/faults/fault.h"

/// The libraries that a search which failed may have been meant to find.
namespace rpathfix::scan {

/// Whether a path leads to a sound dylib for this architecture.
bool is_library_for(const Machine& machine, const std::string& path, std::string_view arch);

/// The libraries in the environment that have the name which the fault asks for, and fit its process: one path for
/// each real file, lib/ first and then the nearest to the requester.
std::vector<std::string> same_name_libraries(const ActivatedEnv& env, const Fault& fault);

/// Those that other wheels keep to themselves in .dylibs. They come and go with those wheels, so same_name_libraries()
/// has none.
std::vector<std::string> vendored_same_name_libraries(const ActivatedEnv& env, const Fault& fault);

/// The shared libraries in the environment with the same stem, whatever their number and architecture.
std::vector<std::string> near_names(const ActivatedEnv& env, const Fault& fault);

/// Libraries with the same stem under another number, where dyld looked or else anywhere in the environment.
std::vector<std::string> other_versions(const ActivatedEnv& env, const Fault& fault);

/// The library of that name in another environment's lib/, if it fits the process; or "".
std::string in_other_environment(const ActivatedEnv& env, const Fault& fault, const std::string& prefix);

/// The libraries of that name in Homebrew, MacPorts and the like, one path for each real file. With `of_any_arch`,
/// also those that do not fit the process.
std::vector<std::string> in_other_installers(const ActivatedEnv& env, const Fault& fault, bool of_any_arch = false);

/// The libraries outside the environment to which the requester could be led: in a venv's base, near a requester that
/// is outside too, in macOS itself, and then in_other_installers().
std::vector<std::string> outside_libraries(const ActivatedEnv& env, const Fault& fault);

/// The paths in the folder of `neighbour` whose stem is that of `name`.
std::vector<std::string> same_stem_beside(const fs::Disk& disk, const std::string& neighbour, std::string_view name);

/// The last part of a load path; for a framework, from the framework's folder on.
std::string_view library_name(std::string_view load_path);

}  // namespace rpathfix::scan
