#pragma once

#include <string>
#include <vector>

#include "arguments.h"
#include "console.h"
#include "rpathfix/render.h"

namespace rpathfix::cli {

/// `fix --packages`: has each environment's client carry out a known cure, or one that a search finds, if its plan
/// passes a preview. Those plans are added to `runs`, so that it tells what was done even if this throws. `tried` gets
/// the rest.
void fix_packages(const Arguments& arguments, const Options& options, const TextOptions& style, Console& console,
                  std::vector<ClientRun>& runs, PlanOptions& tried);

/// Whether a client was started on one of them. Even one that failed and left the records alone may have changed files.
bool has_started_client(const std::vector<ClientRun>& runs);

/// The packages that a client removed, though its plan did not. What is gone cannot fail a check.
std::vector<std::string> lost_packages(const std::vector<ClientRun>& runs);

}  // namespace rpathfix::cli
