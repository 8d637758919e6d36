#include "installers/spelling.h"

namespace rpathfix::installers {

void spell_npm(const Site& /*site*/, const Action& action, Spelling& spelling) {
  if (const RebuildFile* file = rebuilding_by(env::OtherInstaller::Kind::npm, action))
    spelling.by_hand.push_back("run `npm rebuild` in the project that has " + file->by.name);
}

}  // namespace rpathfix::installers
