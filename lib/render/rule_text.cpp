#include <algorithm>

#include <fmt/format.h>

#include "rpathfix/render.h"

namespace rpathfix {

std::string to_text(const std::vector<Rule>& rules, const TextOptions& /*options*/) {
  std::size_t width = 0;
  for (const Rule& one : rules) width = std::max(width, one.name().size());
  std::string text;
  for (const Rule& one : rules) text += fmt::format("  {:{}}  {}\n", one.name(), width, one.summary());
  return text + "\nMore: rpathfix rules NAME\n";
}

std::string to_text(const Rule& rule, const TextOptions& /*options*/) {
  const char* end = rule.explanation().ends_with('\n') ? "" : "\n";
  return fmt::format("{}: {}\n\n{}{}", rule.name(), rule.summary(), rule.explanation(), end);
}

}  // namespace rpathfix
