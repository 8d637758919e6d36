#pragma once

#include "edit/header.h"

namespace rpathfix::edit {

/// Sets the file offset of each zero-fill section to zero. Such a section has no content, and dyld maps by segments, so
/// nothing reads that field. `commands` must still have the slice's segments.
void clear_zero_fill_offsets(const macho::SliceLayout& slice, LoadCommands& commands);

}  // namespace rpathfix::edit
