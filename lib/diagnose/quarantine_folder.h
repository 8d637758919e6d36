#pragma once

#include <string>

#include "fs/disk.h"

/// What to clear of its quarantine, for the sake of one file: all that came in the same download, and nothing else.
namespace rpathfix::diagnose {

/// By the path alone: its app or its language's package, else its folder, or the file itself in a folder such as
/// Downloads.
std::string quarantine_folder_of(const std::string& path);

/// Unpacking a download marks its folders too, so the highest marked one above the file tells more.
std::string quarantine_folder_of(const fs::Disk& disk, const std::string& real_path);

}  // namespace rpathfix::diagnose
