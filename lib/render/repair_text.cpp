#include <fmt/format.h>

#include "base/path.h"
#include "render/text.h"
#include "rpathfix/render.h"

namespace rpathfix {

namespace render {
namespace {

std::string repair_text(const Repair& repair, const Style& style) {
  const std::string& state = repair.state();
  std::string text =
      fmt::format("{} of {}{}: {}{}\n", style.bold("Repair " + repair.id()), Style::plain(repair.prefix()),
                  repair.time().empty() ? "" : ", begun " + Style::plain(repair.time()),
                  state == "interrupted" ? style.error(state) : style.good(state),
                  state == "undone" && !repair.changes().empty() ? ". It had made these changes:" : "");
  if (!repair.problem().empty()) text += fmt::format("  {}\n", style.warning(repair.problem()));
  for (const Change& change : repair.changes()) {
    const std::string line = fmt::format("{}: {}", path::below(change.path(), repair.prefix()).value_or(change.path()),
                                         change.description());
    text += fmt::format("  {}\n", change.skipped() ? style.warning(line) : Style::plain(line));
  }
  return text + way_back_text(repair.way_back(), style);
}

}  // namespace
}  // namespace render

std::string to_text(const std::vector<Repair>& repairs, const TextOptions& options) {
  if (repairs.empty()) return "No repair has been made.\n";
  std::string text;
  for (const Repair& repair : repairs) {
    text += (text.empty() ? "" : "\n") + render::repair_text(repair, render::Style(options.color));
  }
  return text;
}

}  // namespace rpathfix
