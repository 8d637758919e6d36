#include "installers/spelling.h"

namespace rpathfix::installers {

void spell_julia(const Site& /*site*/, const Action& action, Spelling& spelling) {
  if (rebuilding_by(env::OtherInstaller::Kind::julia, action) != nullptr)
    spelling.by_hand.emplace_back("update and build its package in Julia, with Pkg.update() and Pkg.build()");
}

}  // namespace rpathfix::installers
