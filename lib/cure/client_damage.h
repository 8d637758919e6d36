#pragma once

#include <string>
#include <vector>

#include "cure/cure.h"
#include "scan/activated_env.h"

namespace rpathfix::cure {

/// What it means for a client that these files of its own environment do not load.
ClientDamage damage_from(const std::vector<std::string>& failing);

/// Simulates the client of the installation that `target` belongs to, whatever was being checked.
ClientDamage client_damage_of(const scan::ActivatedEnv& env, const env::Environment& target);

/// Whether bin/python cannot even be executed.
bool python_cannot_start(const scan::Machine& machine, const env::Environment& environment);

}  // namespace rpathfix::cure
