#pragma once

#include <vector>

#include "diagnose/diagnosis.h"
#include "fs/recording_view.h"
#include "repair/plan.h"

/// Far more is read than a proof relies on: every other environment, to learn that it is no dependant, and the caches,
/// for advice. A client may be at work in those all the while.
namespace rpathfix::repair {

/// Throws `changed` if a file that was read through `view` is no longer the same, and lies in one of the diagnosed
/// environments or in a folder where their searches lead.
void confirm_unchanged(const fs::RecordingView& view, const std::vector<diagnose::Diagnosis>& diagnoses);

/// The same before and after a plan, and for its dependants. A file that it copies is held to its hash as it is staged.
void confirm_unchanged(const fs::RecordingView& view, const Plan& plan);

}  // namespace rpathfix::repair
