#include <fmt/format.h>

#include "base/text.h"
#include "render/text.h"

namespace rpathfix {

std::string to_text(const BuildSearch& search, const TextOptions& options) {
  const render::Style style(options.color);
  std::string text;
  for (const Cure& cure : search.cures()) {
    text += fmt::format("{} {} ({})\n", style.good("help:"), printable(cure.purpose()), cure.basis());
    for (const std::string& command : cure.commands()) text += fmt::format("    {}\n", style.command(command));
  }
  for (const std::string& note : search.notes()) text += render::wrapped(note, "");
  return fmt::format(
      "{}{}, after {} and {}. Nothing was installed.\n", text,
      search.cures().empty() ? "No cure was found" : "Found " + text::count(search.cures().size(), "cure"),
      text::count(search.listings(), "listing"), text::count(search.downloads(), "download"));
}

}  // namespace rpathfix
