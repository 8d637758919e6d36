#include "installers/spelling.h"

namespace rpathfix::installers {

void spell_pyenv(const Site& /*site*/, const Action& action, Spelling& spelling) {
  if (const RebuildFile* file = rebuilding_by(env::OtherInstaller::Kind::pyenv, action))
    rebuild_with({"pyenv", "install", "--force"}, "build python", *file, spelling);
}

}  // namespace rpathfix::installers
