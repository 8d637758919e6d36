#pragma once

#include <vector>

#include "report/preview.h"
#include "rpathfix/preview.h"

namespace rpathfix::api {

class Session;

std::vector<PackageChange> package_changes_of(const std::vector<report::PlannedChange>& changes);

std::vector<env::BuildChange> changes_of(const Preview& preview);

/// Inspector::preview().
Preview preview_of(const Session& session, const std::vector<package::ClientPlan>& plans);

}  // namespace rpathfix::api
