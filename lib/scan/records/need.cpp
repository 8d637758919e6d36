#include "scan/records/need.h"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "scan/hosts/languages.h"
#include "scan/hosts/python.h"
#include "scan/roots/root.h"

namespace rpathfix::scan {
namespace {

/// Here a path starts with a slash, so that its first folder is like any other.
bool is_below_any(std::string_view file, std::initializer_list<std::string_view> folders) {
  return std::ranges::any_of(folders, [&](std::string_view folder) { return text::contains(file, folder); });
}

bool is_test_code(std::string_view file) {
  const std::string_view name = path::leaf(file);
  return is_test_data(file) || is_below_any(file, {"_test/", "_tests/"}) || name == "conftest.py" ||
         (name.starts_with("test_") && name.ends_with(".py")) || name.ends_with("_test.py");
}

bool is_for_reading_or_building(std::string_view file) {
  const std::string_view name = path::leaf(file);
  const std::string_view ending = name.substr(std::min(name.rfind('.'), name.size()));
  return env::is_one_of(ending, {".pyc", ".pyo", ".pyi", ".pxd", ".pyx", ".h", ".hpp", ".c", ".cpp", ".a", ".la", ".pc",
                                 ".cmake", ".map", ".md", ".rst", ".txt", ".html", ".pdf"}) ||
         is_below_any(file, {"/include/", "/cmake/", "/doc/", "/docs/", "/gtk-doc/", "/man/", "/info/", "/locale/",
                             "/examples/", "/licenses/", "/help/", "/__clobbers__/", ".dSYM/"});
}

/// What R reads to attach a package.
bool is_r_code(std::string_view file) {
  const std::string name(import_name(file));
  const std::string_view rest = path::below(file, "/lib/R/library/" + name).value_or("");
  return env::is_one_of(
      rest, {"DESCRIPTION", "NAMESPACE", "Meta/package.rds", "R/" + name, "R/" + name + ".rdb", "R/" + name + ".rdx"});
}

}  // namespace

Need need_for(std::string_view relative) {
  const std::string_view folder = path::parent(relative);
  if (env::is_one_of(folder, {"bin", "sbin", "condabin"}))
    return path::leaf(relative).starts_with('.') || relative.ends_with(".pyc") ? Need::spare : Need::program;
  if (env::is_one_of(relative, {"lib/R/bin/R", "lib/R/bin/exec/R"})) return Need::program;

  const std::string file = path::join("/", relative);
  if (relative.ends_with(".pyc") || is_test_code(file) || relative.starts_with("__clobbers__/")) return Need::spare;
  if (relative.ends_with(".py") && relative.starts_with("lib/python")) {
    // Most of these are never imported, but botocore's docs are.
    if (!is_below_any(file, {"/doc/", "/docs/", "/examples/", "/benchmarks/"})) return Need::code;
    return relative.ends_with("/__init__.py") && !text::contains(file, "/examples/") ? Need::data : Need::spare;
  }
  if (relative.ends_with(".so") || relative.ends_with(".dylib")) {
    const bool is_of_r = relative.starts_with("lib/R/library/") && folder.ends_with("/libs");
    if (text::contains(file, ".dSYM/")) return Need::spare;
    return is_of_r || python::is_importable(file) ? Need::module : Need::library;
  }
  if (is_r_code(file)) return Need::code;
  if (is_for_reading_or_building(file)) return Need::spare;
  return relative.starts_with("libexec/") ? Need::optional : Need::data;
}

bool starts_import(std::string_view relative) {
  const std::string_view start = relative.ends_with("/__init__.py") ? path::parent(relative) : relative;
  const std::string_view folder = path::parent(start);
  if (folder == "bin")
    return env::is_one_of(start, {"bin/python", "bin/python3"}) ||
           (start.starts_with("bin/python3.") && !text::contains(start, "-"));
  if (!relative.ends_with(".py")) return is_r_code(path::join("/", relative));
  return folder.ends_with("/site-packages") ||
         (path::parent(folder) == "lib" && env::is_one_of(path::leaf(start), {"os.py", "encodings"}));
}

}  // namespace rpathfix::scan
