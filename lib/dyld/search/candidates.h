#pragma once

#include <cstdint>

#include "dyld/config.h"
#include "dyld/image_list.h"
#include "dyld/search/request.h"

/// Lists the paths that dyld tries, in its order and with its repeats. Judging them is the search's job.
namespace rpathfix::dyld {

/// For macOS 12 and later. `load_path` is the request's, or what the search has since rewritten it to.
bool for_each_candidate(const Config& config, const ImageList& images, const Request& request,
                        const std::string& load_path, const Visit& visit);

/// macOS 11 goes through its candidates twice.
enum class Pass : std::uint8_t { compare_with_loaded, open_files };

bool for_each_old_candidate(const Config& config, const ImageList& images, const Request& request, Pass pass,
                            const Visit& visit);

}  // namespace rpathfix::dyld
