#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "base/path.h"
#include "base/text.h"
#include "render/text.h"

namespace rpathfix {
namespace {

std::string library_heading(const Library& library, const render::Style& style) {
  if (library.kind() == "package") {
    return fmt::format("{} is a package that has no library. {}\n", style.bold(library.package()),
                       library.needed_by().empty() ? "No other package requires it." : "It is required by:");
  }
  const char* needs =
      library.needed_by().empty() ? "Nothing links it, though a program may open it by name." : "It is needed by:";
  if (library.path().empty()) return fmt::format("{} is not there. {}\n", style.bold(library.load_path()), needs);
  return fmt::format("{}{}. {}\n", style.bold(path::shortened(library.path(), library.prefix())),
                     library.package().empty() ? "" : " belongs to " + render::Style::plain(library.package()), needs);
}

/// Of a long chain only the ends are told, unless all is asked for.
std::string chain_in_words(const std::vector<std::string>& names, std::string_view joint, bool verbose) {
  constexpr std::size_t most_at_start = 4;
  std::string words;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!verbose && i == most_at_start && names.size() > most_at_start + 2) {
      words += fmt::format("{}{} more", joint, names.size() - most_at_start - 1);
      i = names.size() - 1;
    }
    words.append(i == 0 ? "" : joint).append(path::leaf(names[i]));
  }
  return words;
}

std::string chain_line(const Dependent& dependent, const Library& library, bool verbose) {
  std::string line = path::shortened(dependent.path(), library.prefix());
  if (!dependent.through().empty()) line += " -> " + chain_in_words(dependent.through(), " -> ", verbose);
  return fmt::format("      {}\n", render::Style::plain(line));
}

std::string package_lines(const std::vector<Dependent>& files, const Library& library, const TextOptions& options) {
  const Dependent& first = files.front();
  std::string title = first.package().empty() ? "files of no package" : first.package();
  if (!first.required_by().empty())
    title += ", which is here for " + chain_in_words(first.required_by(), ", for ", options.verbose);
  std::string lines = fmt::format("  {}\n", render::Style::plain(title));
  if (library.kind() == "package") return lines;
  const std::size_t shown = options.verbose ? files.size() : std::min<std::size_t>(files.size(), 2);
  for (std::size_t i = 0; i < shown; ++i) lines += chain_line(files[i], library, options.verbose);
  if (shown < files.size()) lines += fmt::format("      and {}\n", text::count(files.size() - shown, "more file"));
  return lines;
}

}  // namespace

std::string to_text(const std::vector<Library>& libraries, const TextOptions& options) {
  std::vector<std::string> parts;
  std::string_view prefix;
  for (const Library& library : libraries) {
    if (std::exchange(prefix, library.prefix()) != library.prefix() && !library.environment().empty()) {
      parts.push_back(fmt::format("environment  {} ({})\n", render::Style::plain(library.environment()),
                                  render::Style::plain(library.prefix())));
    }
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
