#include <algorithm>

#include <fmt/format.h>

#include "render/style.h"
#include "rpathfix/render.h"

namespace rpathfix {

std::string to_text(const std::vector<EditedFile>& files, const TextOptions& options) {
  const render::Style style(options.color);
  std::string text;
  for (const EditedFile& file : files) {
    const std::string name = printable(file.path());
    for (const std::string& warning : file.warnings())
      text += fmt::format("{}: {}: {}\n", style.warning("warning"), name, printable(warning));
    const char* change = file.dry_run() ? "would be changed" : "was changed";
    text += fmt::format("{} {}.\n", name, file.changed() ? change : "is already as asked");
  }
  const bool has_written =
      std::ranges::any_of(files, [](const EditedFile& file) { return file.changed() && !file.dry_run(); });
  return has_written ? text : text + "Nothing was changed.\n";
}

}  // namespace rpathfix
