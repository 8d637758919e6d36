#pragma once

#include <set>
#include <string>

#include "fs/disk.h"
#include "fs/writer.h"

namespace rpathfix::journal {

/// Throws `io` unless this user may write to each of these files and folders. It asks about all before anything is
/// written, so that the message can give one step that opens them all.
void refuse_if_unwritable(const fs::Writer& writer, const fs::Disk& disk, const std::set<std::string>& real_paths);

}  // namespace rpathfix::journal
