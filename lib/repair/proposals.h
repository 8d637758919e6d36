#pragma once

#include "diagnose/finding.h"
#include "repair/remedy.h"
#include "repair/repoint.h"

namespace rpathfix::repair {

/// Fills in the remedies that suit a task of this finding, the least intrusive first, or else why none does.
void propose(const scan::ActivatedEnv& env, const Repointer& repointer, const diagnose::Finding& finding,
             RemedyScope remedy_scope, Task& task);

}  // namespace rpathfix::repair
