#pragma once

#include "dyld/config.h"
#include "dyld/image_list.h"
#include "dyld/search/request.h"

namespace rpathfix::dyld {

/// The one refusal that macOS 11 prints without its path.
inline constexpr std::string_view old_relative_path_refusal =
    "file system relative paths not allowed in hardened programs";

/// Looks for one library, and adds it to `images` if it is new. Of the search's own fields it fills in `attempts`,
/// `target` and `remark`, and returns whether dyld would have found the library.
bool run_search(const Config& config, ImageList& images, const Request& request, Search& search);

}  // namespace rpathfix::dyld
