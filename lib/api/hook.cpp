#include "rpathfix/hook.h"

#include <utility>

#include <fmt/format.h>

#include "api/access.h"
#include "api/packaged.h"
#include "api/plan.h"
#include "api/report.h"
#include "api/session.h"
#include "base/escape.h"
#include "base/fail.h"
#include "base/path.h"
#include "journal/single_file.h"
#include "rpathfix/render.h"

namespace rpathfix {
namespace {

/// Chosen here and not by the session, because a prefix that is still being made may not look like an environment.
std::string hook_prefix(const api::Session& session, const std::string& given) {
  std::string prefix = session.envs().named_prefix().empty() ? given : session.envs().named_prefix();
  if (prefix.empty()) prefix = value_of(session.machine().variables(), "PREFIX");
  if (prefix.empty()) fail(errc::bad_option, "the hook needs the variable PREFIX, or -p PREFIX");
  const fs::Resolved& folder = session.disk().resolve(session.absolute(prefix));
  if (!folder.is_folder()) fail(errc::not_found, "the prefix {} is not a folder", prefix);
  return folder.path;
}

Report judge_files(const api::Session& session, const std::string& prefix, const std::vector<std::string>& files,
                   bool strict) {
  scan::Scope scope{.files_alone = true, .still_linking = !strict};
  for (const std::string& file : files) {
    scope.paths.push_back(path::is_absolute(file) ? file : path::join(prefix, file));
  }
  if (files.empty()) return api::report_of(session, {});
  return api::report_of(session, {diagnose::diagnose(session.envs().at(prefix), scope)});
}

Report with_note(const Report& report, std::string note) {
  auto data = detail::Access::data(report);
  data.notes.push_back(std::move(note));
  return detail::Access::make<Report>(std::move(data));
}

std::string messages_for(const api::Session& session, const Report& report) {
  std::string messages;
  if (!report.findings().empty()) {
    const std::string package = value_of(session.machine().variables(), "PKG_NAME");
    messages = fmt::format("rpathfix found a problem{}:\n\n{}", package.empty() ? "" : " in " + printable(package),
                           to_text(report.findings(), {.no_fix_reasons = true}));
  }
  for (const Repair& repair : report.interrupted()) {
    messages += fmt::format(
        "A repair of this environment is half applied. Unless another rpathfix is still at work, reverse it:\n    {}\n",
        escape::command({"rpathfix", "undo", "-p", repair.prefix()}));
  }
  return messages;
}

}  // namespace

Report hook(const std::vector<std::string>& files, const HookOptions& hook_options, const Options& options) {
  if (options.all_envs) fail(errc::bad_option, "the hook works on one environment: that of PREFIX, or of -p PREFIX");
  Options unchosen = options;
  unchosen.prefix.clear();
  const api::Session session(unchosen);
  session.refuse_several("the hook");
  const std::string prefix = hook_prefix(session, options.prefix);
  Report report = judge_files(session, prefix, files, hook_options.strict);

  std::string trouble;
  if (hook_options.fix && !report.findings().empty()) {
    bool repaired = false;
    try {
      repaired = !apply(api::plan_of(report, {})).empty();
      if (repaired) report = judge_files(api::Session(unchosen), prefix, files, hook_options.strict);
    } catch (const Error& error) {
      trouble =
          fmt::format("rpathfix {}: {}",
                      repaired ? "made a repair, but could not check it" : "could not make its repair", error.what());
    }
  }
  // A builder would package a new file in the prefix.
  if (hook_options.strict) return api::with_users_mac(trouble.empty() ? report : with_note(report, trouble + "."));

  const std::string messages = (trouble.empty() ? "" : printable(trouble) + "\n") + messages_for(session, report);
  try {
    if (!messages.empty()) {
      journal::append_to_file(session.sysroot(), session.disk(), path::join(prefix, ".messages.txt"), messages);
    }
  } catch (const Error& error) {
    return with_note(report, fmt::format("The messages could not be left for the installer: {}.", error.what()));
  }
  return report;
}

}  // namespace rpathfix
