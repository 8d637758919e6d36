#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include "render/text.h"

namespace rpathfix {

namespace {

std::string environment_verdict(const CheckedEnvironment& env, const std::vector<Finding>& findings,
                                const render::Style& style) {
  if (findings.empty()) return env.checked() == 0 ? style.dim("nothing was checked") : style.good("no problems");
  return env.broken() ? style.error("broken: " + render::tally_of(findings))
                      : style.warning(render::tally_of(findings));
}

std::string environment_lines(const Report& report, const render::Style& style) {
  std::map<std::string_view, std::vector<Finding>> findings;
  for (const Finding& finding : report.findings()) findings[finding.prefix()].push_back(finding);
  std::map<std::string_view, std::size_t> namesakes;
  for (const CheckedEnvironment& env : report.envs()) ++namesakes[env.name()];
  std::vector<std::array<std::string, 3>> rows;
  std::array<std::size_t, 3> widths = {};
  for (const CheckedEnvironment& env : report.envs()) {
    const auto& row = rows.emplace_back(
        std::array{printable(namesakes[env.name()] > 1 ? fmt::format("{} ({})", env.name(), env.prefix()) : env.name()),
                   env.python().empty() ? "no python" : "python " + printable(env.python()),
                   env.arch().empty() ? "-" : printable(env.arch())});
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string lines = "\n";
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const CheckedEnvironment& env = report.envs()[i];
    lines += fmt::format("{:{}}  {:{}}  {:{}}  {}\n", rows[i][0], widths[0], rows[i][1], widths[1], rows[i][2],
                         widths[2], environment_verdict(env, findings[env.prefix()], style));
  }
  return lines;
}

std::string findings_and_verdict(const Report& report, const TextOptions& options) {
  std::string text = to_text(report.findings(), options);
  for (const std::string& note : report.notes()) text += render::wrapped(note, "");

  if (!report.findings().empty()) {
    std::set<std::string> rules;
    for (const Finding& finding : report.findings()) rules.insert(finding.rule());
    return fmt::format("{}{}{}. Nothing was changed. More: rpathfix rules {}\n", text,
                       report.notes().empty() ? "" : "\n", render::tally_of(report.findings()),
                       rules.size() == 1 ? *rules.begin() : "NAME");
  }
  if (report.subject().empty()) return text.empty() ? "No problems found.\n" : text;

  const std::string subject = render::Style::plain(report.subject());
  if (report.ignored() > 0) {
    return fmt::format("{}No problems in {}, but for {} that you chose to ignore.\n", text, subject, report.ignored());
  }
  if (report.checked() == 0)
    return fmt::format("{}Nothing was checked: {} has no Mach-O file to load.\n", text, subject);
  const std::string files =
      report.checked() == 1 ? "its 1 binary" : fmt::format("all {} programs and modules", report.checked());
  return fmt::format("{}{} in {}: {} would load on {}.\n", text, render::Style(options.color).good("No problems"),
                     subject, files, render::macos_in_words(report.macos()));
}

}  // namespace

std::string to_text(const Report& report, const TextOptions& options) {
  TextOptions manner = options;
  // A pasted error says nothing of the rest of its environments.
  manner.lists_envs = !report.subject().empty() && report.envs().size() > (options.lists_envs ? 0 : 1);
  if (options.quiet) return to_text(report.findings(), manner);
  return findings_and_verdict(report, manner) +
         (manner.lists_envs ? environment_lines(report, render::Style(options.color)) : "");
}

}  // namespace rpathfix
