// An import that starts in the first column is under no `if`, `try` or function, so it runs whenever its file does.
// Only those are followed, and only within the package. That misses many imports, and takes none for certain that is
// not.
#include "scan/hosts/python_imports.h"

#include <algorithm>
#include <vector>

#include "base/limits.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"

namespace rpathfix::scan::python {
namespace {

/// The dotted names in "import a.b as c, d" or "from .a import b". For the second they are ".a" and ".a.b".
std::vector<std::string> modules_in_statement(std::string_view line) {
  line = line.substr(0, line.find_first_of("#;"));
  std::vector<std::string> modules;
  std::string parent;
  constexpr std::string_view from = "from ";
  constexpr std::string_view keyword = "import ";
  if (const std::size_t end = line.find(" import ");
      line.starts_with(from) && end != std::string_view::npos && end >= from.size()) {
    parent = modules.emplace_back(text::trim(line.substr(from.size(), end - from.size())));
    if (!parent.ends_with('.')) parent += '.';
    line.remove_prefix(end + 1);
  }
  if (!line.starts_with(keyword)) return {};
  for (const std::string_view clause : text::split(line.substr(keyword.size()), ',')) {
    const std::vector<std::string_view> words = env::words_of(text::trim(clause));
    if (!words.empty()) modules.push_back(parent + std::string(words.front()));
  }
  return modules;
}

std::vector<std::string> modules_in_source(std::string_view code) {
  std::vector<std::string> modules;
  std::string_view open_quotes;
  for (const std::string_view line : env::LinesOf(code)) {
    if (open_quotes.empty()) append(modules, modules_in_statement(line));
    for (std::size_t at = line.find_first_of("\"'"); at != std::string_view::npos;
         at = line.find_first_of("\"'", at + 1)) {
      const std::string_view quotes = line.substr(at, 3);
      if (!env::is_one_of(quotes, {R"(""")", "'''"}) || (!open_quotes.empty() && quotes != open_quotes)) continue;
      open_quotes = open_quotes.empty() ? quotes : "";
      at += 2;
    }
  }
  return modules;
}

}  // namespace

std::set<std::string> unfound_imports(const ActivatedEnv& env, const std::string& start) {
  const std::string_view top = start.ends_with("/__init__.py") ? path::parent(start) : start;
  std::set<std::string> unfound;
  std::set<std::string> seen = {start};
  std::vector<std::string> files = {start};
  const auto follow = [&](std::string place, std::string_view dotted) {
    for (const std::string_view name : text::split(dotted, '.')) {
      place = path::join(place, name);
      for (const std::string& file : {place + "/__init__.py", place + ".py"}) {
        if (!name.empty() && env.disk().resolve(file).is_file() && seen.insert(file).second) files.push_back(file);
      }
    }
  };
  for (std::size_t i = 0; i < std::min(files.size(), limits::followed_sources); ++i) {
    for (const std::string& module : modules_in_source(env::read_text(env.disk(), files[i]))) {
      const std::size_t dots = std::min(module.find_first_not_of('.'), module.size());
      const std::string first = module.substr(0, module.find('.'));
      std::string folder = dots == 0 ? std::string(top) : files[i];
      for (std::size_t up = 0; up < std::max<std::size_t>(dots, 1); ++up) folder.resize(path::parent(folder).size());
      if (dots > 0 || first == path::leaf(top)) {
        follow(folder, std::string_view(module).substr(dots));
      } else if (env.python_path().find(first).empty()) {
        unfound.insert(first);
      }
    }
  }
  return unfound;
}

}  // namespace rpathfix::scan::python
