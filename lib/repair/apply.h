#pragma once

#include <string>
#include <vector>

#include "journal/transaction.h"
#include "repair/plan.h"

/// Writing a plan to the disk, and taking it back, while other programs may be at work there too.
namespace rpathfix::repair {

/// Returns a receipt for each part that has changes. `site` serves for every part, whatever its prefix. Throws as
/// journal::apply_all() does, and `changed` if the plan no longer follows from the disk.
std::vector<journal::Receipt> apply(const Plan& plan, const journal::Site& site);

/// journal::undo(), which also leaves the files that a package has come to own.
journal::Receipt undo(const journal::Site& site, const std::string& id, bool skip_changed);

}  // namespace rpathfix::repair
