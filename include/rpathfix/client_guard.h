#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rpathfix/export.h"
#include "rpathfix/options.h"
#include "rpathfix/preview.h"
#include "rpathfix/report.h"

namespace rpathfix {

/// What a client did to an environment, as conda's records show it.
struct ClientOutcome {
  std::vector<PackageChange> changes = {};              ///< By name.
  std::vector<std::vector<std::string>> way_back = {};  ///< The commands that reverse them, each a list of words.
  bool is_as_planned = {};                              ///< They are those of the preview, no more and no fewer.
};

/// Keeps an environment safe while you have its client carry out a cure. The library starts no process, so:
///
///     ClientGuard guard(finding, cure);
///     guard.prepare();
///     // Run the cure's last step with --dry-run --json, then with --download-only, and preview the plan.
///     for (const auto& step : guard.begin(preview)) run(step);
///     ClientOutcome outcome = guard.end();
///
/// What it moves is in the journal, so undo() puts it back after a kill. Use it on one thread.
class RPATHFIX_API ClientGuard {
 public:
  /// Notes the installed packages, and writes nothing. Throws "bad-option" unless Cure::is_transaction().
  ClientGuard(const Finding& finding, const Cure& cure, const Options& options = {});
  ClientGuard(const ClientGuard&) = delete;
  ClientGuard& operator=(const ClientGuard&) = delete;
  /// Puts back as end() does. If that fails, it is left to undo().
  ~ClientGuard();

  /// What prepare() would do, each as a clause for people. Most cures need nothing.
  std::vector<std::string> preparations() const;
  /// Does that, in place of the cure's earlier steps. Throws "frozen", "locked", "half-applied" or "io".
  void prepare();

  /// The commands that make exactly the preview's changes, whatever the channels hold by now. Throws as prepare() does,
  /// and "changed" if a package has changed since this guard was made.
  std::vector<std::vector<std::string>> begin(const Preview& preview);

  /// A file descriptor for the client to inherit, or -1. While it is open, undo() leaves the client to its work.
  int lock() const;

  /// Puts back what the client has not replaced. Throws "half-applied" if it cannot.
  ClientOutcome end();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Why a client failed, in its own words, from what it printed on standard output with --json; or "".
RPATHFIX_API std::string client_complaint(std::string_view output);

}  // namespace rpathfix
