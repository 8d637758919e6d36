#include "reporter.h"

#include <algorithm>

#include <fmt/format.h>

namespace rpathfix::cli {

Status status_for(bool broken) { return broken ? Status::broken : Status::sound; }

std::vector<Repair> interrupted_among(std::vector<Repair> repairs) {
  std::erase_if(repairs, [](const Repair& repair) { return repair.state() != "interrupted"; });
  return repairs;
}

Reporter::Reporter(const Arguments& arguments, Console& console)
    : arguments_(arguments),
      console_(console),
      style_{.color = console.color(), .verbose = arguments.verbose, .lists_envs = arguments.options.all_envs} {
  // What `fix` asks about is always shown whole.
  style_.quiet = arguments.quiet && arguments.command != Command::fix;
}

Status Reporter::conclude(const Report& report) {
  refuse_if_overtaken(report);
  console_.print(arguments_.format == "markdown" ? to_markdown(report, style_)
                 : arguments_.format == "github" ? to_github(report)
                                                 : rendered(report));
  return unless_half_applied(report.interrupted(), status_of(report.findings()));
}

void Reporter::print_after_change(std::string_view text) {
  try {
    console_.print(text);
  } catch (const Error& error) {
    console_.tell(fmt::format("rpathfix: the job was done, but {}\n", printable(error.what())));
  }
}

Status Reporter::status_of(const std::vector<Finding>& findings) const {
  return status_for(arguments_.fail_on_warning ? !findings.empty()
                                               : std::ranges::count(findings, "error", &Finding::severity) > 0);
}

Status Reporter::unless_half_applied(const std::vector<Repair>& interrupted, Status status) {
  for (const Repair& repair : interrupted) {
    console_.tell(fmt::format("rpathfix: a repair of {} is half applied. Reverse it:\n    {}\n",
                              printable(repair.prefix()), undo_command(repair)));
  }
  return interrupted.empty() ? status : Status::half_applied;
}

std::vector<Repair> Reporter::interrupted_in(const std::string& prefix) const {
  return interrupted_among(repairs({.prefix = prefix, .sysroot = arguments_.options.sysroot}));
}

std::string Reporter::undo_command(const Repair& repair) const {
  const std::string& sysroot = arguments_.options.sysroot;
  return fmt::format("rpathfix undo -p {}{}", shell_quoted(repair.prefix()),
                     sysroot.empty() ? "" : " --sysroot " + shell_quoted(sysroot));
}

/// What looked half applied may be the work of an rpathfix that is alive. The report is then of no settled state.
void Reporter::refuse_if_overtaken(const Report& report) const {
  for (const Repair& repair : report.interrupted()) {
    if (!interrupted_in(repair.prefix()).empty()) continue;
    throw Error("locked",
                fmt::format("another rpathfix is changing {}; try again when it has finished", repair.prefix()));
  }
}

}  // namespace rpathfix::cli
