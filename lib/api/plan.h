#pragma once

#include <vector>

#include "fs/sysroot.h"
#include "repair/plan.h"
#include "rpathfix/plan.h"

namespace rpathfix {

struct Plan::Data {
  std::vector<Change> changes;
  std::vector<Finding> remaining;
  std::vector<EnvironmentPlan> environments;
  fs::Sysroot sysroot;
  repair::Plan plan;
};

namespace api {

/// With the options of the session that made the report.
Plan plan_of(const Report& report, const repair::Request& request, const PlanOptions& tried = {});

}  // namespace api
}  // namespace rpathfix
