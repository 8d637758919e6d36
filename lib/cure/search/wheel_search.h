#pragma once

#include <optional>

#include "cure/search/build_search.h"

namespace rpathfix::cure {

/// The wheel that has the file at fault, if it came from an index, where other releases of it may be. Otherwise null.
const Package* wheel_to_replace(const scan::ActivatedEnv& env, const diagnose::Finding& finding);

/// The nearest release of an installed wheel with which the goal is reached.
std::optional<Package> search_releases(const Goal& goal, const Package& wheel, Shelf& shelf, SearchLog& log);

}  // namespace rpathfix::cure
