#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fs/disk.h"
#include "paste/loader_error.h"
#include "scan/faults/fault.h"

namespace rpathfix::explain {

/// How well a simulated failure fits a pasted one.
enum class Match : std::uint8_t {
  none,
  subject,  ///< It is of the same library or symbol, but the text names a file that the simulation did not come to.
  exact,
};

/// That of the fault which fits best. The error's paths are those on this disk.
Match match_of(const fs::Disk& disk, const paste::LoaderError& error, const std::vector<scan::Fault>& faults);

/// The file that dyld found, and refused or found wanting: a real path, or one in the shared cache. "" if the text
/// names none that is still there.
std::string file_found_in(const fs::Disk& disk, const paste::LoaderError& error);

}  // namespace rpathfix::explain
