#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rpathfix/bundle.h"
#include "rpathfix/client_guard.h"
#include "rpathfix/edit.h"
#include "rpathfix/environment.h"
#include "rpathfix/error.h"
#include "rpathfix/export.h"
#include "rpathfix/image.h"
#include "rpathfix/library.h"
#include "rpathfix/plan.h"
#include "rpathfix/preview.h"
#include "rpathfix/repair.h"
#include "rpathfix/report.h"
#include "rpathfix/rules.h"
#include "rpathfix/search.h"
#include "rpathfix/trace.h"

/// Results as the command prints them. Each ends in a newline. JSON has the fields of docs/json.md; text is for
/// people, is safe to send to a terminal, and may be worded anew in any release.
namespace rpathfix {

struct TextOptions {
  bool color = {};
  bool verbose = {};
  bool no_fix_reasons = {};  ///< Says why a finding has no repair, as `verbose` does too.
  /// A report or a preview is one line for each finding, and a trace is dyld's message. They are "" if all is well.
  bool quiet = {};
  bool lists_envs = {};  ///< A report ends with a line for its environment, as one of several environments does.
};

/// A client's command that `fix --packages` chose, and the preview of its plan.
struct ClientRun {
  std::vector<std::string> command;
  Preview preview;
  bool applied = {};                          ///< The records show that it was carried out, exactly.
  std::optional<ClientOutcome> outcome = {};  ///< Set if the client was started on it.
};

RPATHFIX_API std::string to_text(const Report& report, const TextOptions& options = {});
/// Each finding and an empty line after it, with no summary.
RPATHFIX_API std::string to_text(const std::vector<Finding>& findings, const TextOptions& options = {});
RPATHFIX_API std::string to_text(const Trace& trace, const TextOptions& options = {});
RPATHFIX_API std::string to_text(const Preview& preview, const TextOptions& options = {});
RPATHFIX_API std::string to_text(const ClientOutcome& outcome, const TextOptions& options = {});
RPATHFIX_API std::string to_text(const Plan& plan, const TextOptions& options = {});
RPATHFIX_API std::string to_text(const std::vector<Repair>& repairs, const TextOptions& options = {});
RPATHFIX_API std::string to_text(const std::vector<Environment>& environments, const TextOptions& options = {});
RPATHFIX_API std::string to_text(const std::vector<Library>& libraries, const TextOptions& options = {});
RPATHFIX_API std::string to_text(const Image& image, const TextOptions& options = {});
RPATHFIX_API std::string to_text(const Bundle& bundle, const TextOptions& options = {});
RPATHFIX_API std::string to_text(const BuildSearch& search, const TextOptions& options = {});
/// A line for each, with its summary.
RPATHFIX_API std::string to_text(const std::vector<Rule>& rules, const TextOptions& options = {});
/// The whole explanation.
RPATHFIX_API std::string to_text(const Rule& rule, const TextOptions& options = {});
/// Each file's warnings, and whether it changed.
RPATHFIX_API std::string to_text(const std::vector<EditedFile>& files, const TextOptions& options = {});

/// A report to paste into an issue, with the versions that matter, `~` for the home folder, and no path of a channel
/// that is not a known public one.
RPATHFIX_API std::string to_markdown(const Report& report, const TextOptions& options = {});

/// One workflow command for each finding and note, which GitHub Actions shows as annotations.
RPATHFIX_API std::string to_github(const Report& report);

RPATHFIX_API std::string to_json(const Report& report);
RPATHFIX_API std::string to_json(const Bundle& bundle);
RPATHFIX_API std::string to_json(const Trace& trace);
RPATHFIX_API std::string to_json(const Preview& preview);
/// `applied` is what apply() returned, if it was called.
RPATHFIX_API std::string to_json(const Plan& plan, const std::vector<Repair>& applied = {},
                                 const std::vector<ClientRun>& runs = {});
RPATHFIX_API std::string to_json(const std::vector<Repair>& repairs);
RPATHFIX_API std::string to_json(const std::vector<Environment>& environments);
RPATHFIX_API std::string to_json(const std::vector<Rule>& rules);
RPATHFIX_API std::string to_json(const std::vector<Library>& libraries);
RPATHFIX_API std::string to_json(const EditedFile& file);
RPATHFIX_API std::string to_json(const std::vector<EditedFile>& files);
RPATHFIX_API std::string to_json(const Image& image);
RPATHFIX_API std::string to_json(const Error& error);
RPATHFIX_API std::string to_json(const std::vector<Search>& searches);
/// An object with one list of paths or other texts, as in to_json("images", inspector.images()).
RPATHFIX_API std::string to_json(std::string_view field, const std::vector<std::string>& texts);

RPATHFIX_API std::string to_json(const BuildSearch& search);
RPATHFIX_API std::string to_json(const std::vector<Build>& builds);
/// What a Catalog's `list` and `fetch` are asked, for a catalog that is written in another language.
RPATHFIX_API std::string to_json(const BuildQuery& query);
RPATHFIX_API std::string to_json(const Build& build, const std::vector<std::vector<std::string>>& commands);

/// The graph for Graphviz. System libraries are left out unless `verbose` is set.
RPATHFIX_API std::string to_dot(const Trace& trace, const TextOptions& options = {});

/// A path or message made safe for a terminal: control characters and bytes that are not UTF-8 become \xNN, and a
/// URL's password or token becomes ***. It adds no newline.
RPATHFIX_API std::string printable(std::string_view text);

/// One word quoted for bash or zsh. It adds no newline.
RPATHFIX_API std::string shell_quoted(std::string_view word);

/// A step of a cure as a line for bash or zsh. It adds no newline.
RPATHFIX_API std::string shell_command(const std::vector<std::string>& words);

}  // namespace rpathfix
