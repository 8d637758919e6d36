#pragma once

#include <string>
#include <string_view>

#include "base/source.h"
#include "fs/disk.h"
#include "fs/sysroot.h"
#include "journal/change.h"

/// Writes to one file, with no journal and no lock.
namespace rpathfix::journal {

/// Gives a regular file new content, which may read from the old: writes beside it, syncs and renames. The mode,
/// owner and extended attributes stay, and other hard links keep the old content. Throws `io`, or `changed` if the
/// file is no longer `before`, and then nothing was changed.
void replace_file(const fs::Sysroot& sysroot, const fs::Disk& disk, const std::string& real_path,
                  const FileState& before, const SourcePtr& content);

/// Adds to the end of a file, making it if need be. Throws `io` rather than write through a link, soft or hard.
void append_to_file(const fs::Sysroot& sysroot, const fs::Disk& disk, const std::string& real_path,
                    std::string_view text);

}  // namespace rpathfix::journal
