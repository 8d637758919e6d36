#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/path.h"
#include "base/text.h"
#include "render/text.h"

namespace rpathfix {
namespace {

std::string library_heading(const Library& library, const render::Style& style) {
  const char* needs =
      library.needed_by().empty() ? "Nothing links it, though a program may open it by name." : "It is needed by:";
  if (library.path().empty()) return fmt::format("{} is not there. {}\n", style.bold(library.load_path()), needs);
  return fmt::format("{}{}. {}\n", style.bold(path::shortened(library.path(), library.prefix())),
                     library.package().empty() ? "" : " belongs to " + render::Style::plain(library.package()), needs);
}

std::string chain_line(const Dependent& dependent, const Library& library) {
  std::string line = path::shortened(dependent.path(), library.prefix());
  for (const std::string& between : dependent.through()) line.append(" -> ").append(path::leaf(between));
  return fmt::format("      {}\n", render::Style::plain(line));
}

std::string package_lines(const std::vector<Dependent>& files, const Library& library, const TextOptions& options) {
  const Dependent& first = files.front();
  std::string title = first.package().empty() ? "files of no package" : first.package();
  for (const std::string& name : first.required_by())
    title += (&name == &first.required_by().front() ? ", which is here for " : ", for ") + name;
  std::string lines = fmt::format("  {}\n", render::Style::plain(title));
  const std::size_t shown = options.verbose ? files.size() : std::min<std::size_t>(files.size(), 2);
  for (std::size_t i = 0; i < shown; ++i) lines += chain_line(files[i], library);
  if (shown < files.size()) lines += fmt::format("      and {}\n", text::count(files.size() - shown, "more file"));
  return lines;
}

}  // namespace

std::string to_text(const std::vector<Library>& libraries, const TextOptions& options) {
  std::vector<std::string> parts;
  for (const Library& library : libraries) {
    std::map<std::string, std::vector<Dependent>> by_package;
    for (const Dependent& dependent : library.needed_by()) by_package[dependent.package()].push_back(dependent);
    std::string& part = parts.emplace_back(library_heading(library, render::Style(options.color)));
    for (auto& [package, files] : by_package) {
      std::ranges::stable_sort(files, {}, [](const Dependent& file) { return file.through().size(); });
      part += package_lines(files, library, options);
    }
  }
  return parts.empty() ? "\n" : text::join(parts, "\n");
}

}  // namespace rpathfix
