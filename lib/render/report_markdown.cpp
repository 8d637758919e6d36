// Whatever came from a disk or a paste goes inside a code block, where Markdown leaves it alone.
#include <algorithm>

#include <fmt/format.h>

#include "base/lists.h"
#include "base/text.h"
#include "render/private_channels.h"
#include "render/text.h"
#include "rpathfix/version.h"

namespace rpathfix {
namespace {

/// Its fence is longer than any run of backticks in it.
std::string code_block(std::string_view content) {
  std::string fence = "```";
  while (text::contains(content, fence)) fence += '`';
  return fmt::format("{0}text\n{1}\n{0}\n", fence, text::trim(content));
}

/// The home folder is hidden only where it is a whole path or the start of one, as /Users/a is not of /Users/ann.
std::string with_tilde(std::string_view text, std::string_view home) {
  while (home.ends_with('/')) home.remove_suffix(1);
  if (home.empty()) return std::string(text);
  std::string hidden;
  for (std::size_t at = text.find(home); at != std::string_view::npos; at = text.find(home)) {
    hidden += text.substr(0, at);
    text.remove_prefix(at + home.size());
    const bool ends_there = text.empty() || text::contains("/ \n'\"`),:", text.substr(0, 1)) ||
                            text.starts_with(". ") || text.starts_with(".\n");
    const bool starts_row = hidden.ends_with("\n    ");
    hidden += ends_there ? "~" : home;
    // In the table of places, the second column stays where it is.
    const std::size_t gap =
        ends_there && starts_row ? text.substr(0, text.find('\n')).rfind("   ") : std::string_view::npos;
    if (gap == std::string_view::npos) continue;
    hidden.append(text.substr(0, gap)).append(home.size() - 1, ' ');
    text.remove_prefix(gap);
  }
  return hidden.append(text);
}

}  // namespace

std::string to_markdown(const Report& report, const TextOptions& options) {
  std::vector<std::string> versions;
  for (const Finding& finding : report.findings()) append(versions, finding.versions());
  sort_unique(versions);
  std::ranges::transform(versions, versions.begin(), render::Style::plain);
  const std::string heading = fmt::format("rpathfix {}\nmacOS {} (as simulated)\n", version(), report.macos());

  const std::string home = render::Style::plain(report.home());
  const auto published = [&](const std::string& text) {
    return code_block(with_tilde(render::without_private_channels(text, versions), home));
  };
  return fmt::format("### rpathfix: {}\n\n{}\n### Versions\n\n{}",
                     report.findings().empty() ? "no findings" : render::tally_of(report.findings()),
                     published(to_text(report, {.verbose = options.verbose})),
                     published(heading + text::join(versions, "\n")));
}

}  // namespace rpathfix
