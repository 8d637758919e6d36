#pragma once

#include <vector>

#include "cure/cure.h"
#include "cure/package_simulator.h"
#include "diagnose/description.h"

namespace rpathfix::cure {

/// The changes of packages that the evidence points to and does not refute, the best first. The findings have one
/// cause, have been investigated, and the chief one is first. Its rule's own `advice` is ranked among them.
/// `repair_command` is the `rpathfix fix` that sees the same Mac.
Cures package_cures(PackageSimulator& simulator, const std::vector<diagnose::Finding>& findings,
                    const std::vector<diagnose::Advice>& advice, const Words& repair_command);

}  // namespace rpathfix::cure
