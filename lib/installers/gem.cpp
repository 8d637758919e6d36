#include "installers/spelling.h"

namespace rpathfix::installers {

void spell_gem(const Site& /*site*/, const Action& action, Spelling& spelling) {
  if (const RebuildFile* file = rebuilding_by(env::OtherInstaller::Kind::gem, action))
    rebuild_with({"gem", "pristine"}, "build", *file, spelling);
  if (const RebuildFile* file = rebuilding_by(env::OtherInstaller::Kind::rbenv, action))
    rebuild_with({"rbenv", "install", "--force"}, "build ruby", *file, spelling);
}

}  // namespace rpathfix::installers
