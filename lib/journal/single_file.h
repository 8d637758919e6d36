#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "fs/disk.h"
#include "fs/sysroot.h"
#include "journal/change.h"

/// Writes with no journal and no lock.
namespace rpathfix::journal {

struct Replacement {
  std::string real_path;
  FileState before;
  SourcePtr content;  ///< It may read from the old file.
};

/// Gives regular files new content: writes beside each, syncs, and only then renames. The mode, owner and extended
/// attributes stay, and other hard links keep the old content. Throws `io`, or `changed` if a file is no longer
/// `before`, and then nothing was changed. Throws `half-applied` if a file could then not be put back.
void replace_files(const fs::Sysroot& sysroot, const fs::Disk& disk, const std::vector<Replacement>& replacements);

/// Adds to the end of a file, making it if need be. Throws `io` rather than write through a link, soft or hard.
void append_to_file(const fs::Sysroot& sysroot, const fs::Disk& disk, const std::string& real_path,
                    std::string_view text);

}  // namespace rpathfix::journal
