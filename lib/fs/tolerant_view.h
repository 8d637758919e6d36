#pragma once

#include <memory>

#include "fs/file_view.h"

namespace rpathfix::fs {

/// Another view, for a look at files that an installer may be replacing meanwhile. A file keeps the status that it
/// first had, and one that has vanished is empty, so neither ends the look with `changed`. Prove nothing on it.
std::shared_ptr<const FileView> tolerant_view(std::shared_ptr<const FileView> under);

}  // namespace rpathfix::fs
