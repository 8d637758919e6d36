#include "render/text.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "base/version.h"
#include "rpathfix/version.h"

namespace rpathfix::render {

std::string wrapped(std::string_view paragraph, std::string_view indent) {
  constexpr std::size_t width = 88;
  const std::string safe = Style::plain(paragraph);
  std::string lines;
  std::string line(indent);
  bool in_command = false;
  for (std::size_t start = 0, end = 0; end <= safe.size(); ++end) {
    if (end < safe.size() && safe[end] == '`') in_command = !in_command;
    if (end < safe.size() && (safe[end] != ' ' || in_command)) continue;
    if (line.size() > indent.size() && line.size() + 1 + end - start > width) {
      lines += line + "\n";
      line = indent;
    }
    line.append(line.size() > indent.size() ? " " : "").append(safe, start, end - start);
    start = end + 1;
  }
  return lines + line + "\n";
}

std::string macos_in_words(const std::string& macos) {
  const auto first = [](const std::string& text) { return Version::parse(text).value_or(Version()).first(); };
  return "macOS " + macos + (first(macos) > first(newest_macos()) ? ", by the rules of macOS " + newest_macos() : "");
}

std::string way_back_text(const std::vector<std::vector<std::string>>& steps, const Style& style) {
  std::string text = steps.empty() ? "" : "To go back:\n";
  for (const std::vector<std::string>& step : steps)
    text += fmt::format("    {}\n", style.command(shell_command(step)));
  return text;
}

std::string tally_of(const std::vector<Finding>& findings) {
  std::vector<std::string> parts;
  const auto add = [&](std::ptrdiff_t number, std::string_view one, std::string_view many) {
    if (number > 0) parts.push_back(fmt::format("{} {}", number, number == 1 ? one : many));
  };
  add(std::ranges::count(findings, "error", &Finding::severity), "problem", "problems");
  add(std::ranges::count(findings, "warning", &Finding::severity), "warning", "warnings");
  add(std::ranges::count(findings, "safe", &Finding::fix), "safe repair", "safe repairs");
  add(std::ranges::count(findings, "unsafe", &Finding::fix), "unsafe repair", "unsafe repairs");
  return text::join(parts, ", ");
}

}  // namespace rpathfix::render
