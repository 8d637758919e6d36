#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fs/file_view.h"

namespace rpathfix::fs {

/// Another view, in which nothing exists but these real paths, what lies below them, and the folders that lead to
/// them. With no paths it is an empty disk, and `under` may be null.
std::shared_ptr<const FileView> confined_view(std::shared_ptr<const FileView> under, std::vector<std::string> paths);

}  // namespace rpathfix::fs
