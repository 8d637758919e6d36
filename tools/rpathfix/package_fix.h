#pragma once

#include <functional>
#include <string>
#include <vector>

#include "arguments.h"
#include "console.h"
#include "rpathfix/rpathfix.h"

namespace rpathfix::cli {

/// What one `fix` has done so far. It is kept up to date, so it tells even after an error.
struct FixLog {
  std::vector<ClientRun> runs = {};  ///< The client's plans that passed their preview.
  std::vector<Repair> repairs = {};
  PlanOptions tried = {};

  /// Even a client that failed and left the records alone may have changed files.
  bool has_started_client() const;
  bool has_changed() const { return has_started_client() || !repairs.empty(); }
};

/// `fix --packages`: has each environment's client carry out a known cure, or one that a search finds, if its plan
/// passes a preview. When nothing is left to try it calls `repair_files`, and goes on if that returns true.
void fix_packages(const Arguments& arguments, const Options& options, const TextOptions& style, Console& console,
                  FixLog& done, const std::function<bool()>& repair_files);

/// The packages that a client removed, though its plan did not. What is gone cannot fail a check.
std::vector<std::string> lost_packages(const std::vector<ClientRun>& runs);

}  // namespace rpathfix::cli
