#pragma once

#include <string>
#include <vector>

#include "cure/cure.h"
#include "env/records/package_changes.h"
#include "scan/activated_env.h"

/// Commands that change just the given packages, to just the given builds, and leave a solver no choice.
namespace rpathfix::cure {

/// What makes exactly these changes. The builds are sought where `asked` seeks its own.
installers::Actions actions_to_make(const scan::ActivatedEnv& env, const std::vector<env::BuildChange>& changes,
                                    installers::Install asked, const installers::Site& site);

/// For the changes that a client planned for a cure. `env` is as it was before them.
installers::Steps steps_to_make(const scan::ActivatedEnv& env, const std::vector<env::BuildChange>& changes,
                                const Cure& cure);

/// `after` is the environment with the changes made. The commands are for the client of `spelt_for`, which an overlay's
/// records would not tell. There are none for pixi.
installers::Steps way_back_from(const scan::ActivatedEnv& after, const env::Environment& spelt_for,
                                const std::vector<env::BuildChange>& changes);

}  // namespace rpathfix::cure
