#pragma once

#include "cure/proof.h"
#include "diagnose/text/text_finding.h"
#include "repair/fixability.h"

namespace rpathfix::cure {

/// The findings have one cause, have been investigated, and the chief one is first. `advice` is their rule's. With
/// `is_one_of_many`, one safe repair cures many like it, and reinstalling its package alone is not worth a simulation.
Cures cures_for(PackageSimulator& simulator, const std::vector<diagnose::Finding>& findings, const Words& advice,
                const repair::Fixability& fixability, const Options& options, bool is_one_of_many);

/// If the text's environment is on `machine`, its client and channels are as set there.
Cures cures_for(const diagnose::TextFinding& found, const scan::Machine& machine);

}  // namespace rpathfix::cure
