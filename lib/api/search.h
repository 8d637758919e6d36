#pragma once

#include <string>
#include <vector>

#include "rpathfix/plan.h"
#include "rpathfix/search.h"

namespace rpathfix::api {

class Session;

/// These two are Inspector's.
BuildSearch search_of(const Session& session, const std::vector<Finding>& findings, const Catalog& catalog);
Preview preview_of(const Session& session, const BuildSearch& search, const std::vector<std::string>& plans);

/// With the cures and the notes that the options' searches have for it, and without the cures that have failed.
Finding with_what_was_tried(const Finding& finding, const PlanOptions& options);

}  // namespace rpathfix::api
