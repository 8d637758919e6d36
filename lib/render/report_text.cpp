#include <set>

#include <fmt/format.h>

#include "render/text.h"

namespace rpathfix {

std::string to_text(const Report& report, const TextOptions& options) {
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

}  // namespace rpathfix
