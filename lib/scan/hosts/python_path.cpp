// Python searches PYTHONPATH, its standard library, the user's site-packages, and last the environment's. Each .pth
// file in the last two adds folders, or runs a line of code. For an editable install that line imports a finder, which
// setuptools, meson-python and scikit-build-core each write in their own way. In all three, a module's name in quotes
// comes just before its path in quotes, so the finder is read as a list of strings.
#include "scan/hosts/python_path.h"

#include <algorithm>
#include <cerrno>
#include <set>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "scan/hosts/python.h"

namespace rpathfix::scan::python {
namespace {

using Origin = Import::Origin;

/// "" if this python has none.
std::string user_site_of(const env::Environment& environment, const Variables& variables) {
  const std::optional<env::Venv>& venv = environment.venv();
  if (!value_of(variables, "PYTHONNOUSERSITE").empty() || (venv && !venv->system_site_packages)) return {};
  const std::string& version = environment.python_version();
  const std::string home = value_of(variables, "HOME");
  const bool is_framework = text::contains(environment.python(), ".framework/");
  std::string base = value_of(variables, "PYTHONUSERBASE");
  if (base.empty() && !home.empty()) base = path::join(home, is_framework ? "Library/Python/" + version : ".local");
  return base.empty() ? "" : base + "/lib/python" + (is_framework ? "" : version) + "/site-packages";
}

std::vector<std::string_view> quoted_strings(std::string_view line) {
  std::vector<std::string_view> strings;
  for (std::size_t open = line.find_first_of("'\""); open != std::string_view::npos; open = line.find_first_of("'\"")) {
    const std::size_t close = line.find(line[open], open + 1);
    if (close == std::string_view::npos) break;
    strings.push_back(line.substr(open + 1, close - open - 1));
    line.remove_prefix(close + 1);
  }
  return strings;
}

/// The file by which a folder has a module of this name, or "".
std::string module_in(const fs::Disk& disk, const std::string& folder, const std::string& name) {
  const std::string stem = name + ".";
  for (const fs::Entry& entry : disk.list(folder)) {
    const bool is_module =
        entry.name.starts_with(stem) &&
        (entry.name.ends_with(".so") || env::is_one_of(entry.name.substr(stem.size()), {"py", "pyc"}));
    if (is_module) return path::join(folder, entry.name);
  }
  return {};
}

bool is_package_folder(const fs::Disk& disk, const std::string& folder) {
  return !module_in(disk, folder, "__init__").empty();
}

}  // namespace

SearchPath::SearchPath(const env::Environment& environment, const Variables& variables, const std::string& cwd)
    : environment_(environment) {
  if (environment.python_version().empty()) return;
  const std::string listed = value_of(variables, "PYTHONPATH");
  for (const std::string_view entry : listed.empty() ? std::vector<std::string_view>() : text::split(listed, ':'))
    add_folder(path::is_absolute(entry) ? std::string(entry) : path::join(cwd, entry), Origin::variable);
  const std::string site = own_site_packages(environment);
  const std::string base_modules = base_modules_folder(environment);
  const std::string standard(path::parent(base_modules.empty() ? site : base_modules));
  add_folder(standard, Origin::environment);
  add_folder(standard + "/lib-dynload", Origin::environment);
  // A venv puts its own first.
  if (environment.venv()) add_site(site, Origin::environment);
  add_site(user_site_of(environment, variables), Origin::user_site);
  if (!environment.venv()) add_site(site, Origin::environment);
  find_outside();
}

void SearchPath::add_folder(const std::string& folder, Origin origin, const std::string& pth) {
  const fs::Resolved& real = environment_.disk().resolve(folder);
  if (!real.is_folder() || std::ranges::count(folders_, real.path, &Import::path) > 0) return;
  // The variable may name the environment's own folders, which hides nothing.
  const bool is_own = std::ranges::count(environment_.site_packages(), real.path) > 0 &&
                      real.path == environment_.site_packages().front();
  folders_.push_back({.path = real.path, .origin = is_own ? Origin::environment : origin, .pth = pth});
}

void SearchPath::add_site(const std::string& folder, Origin origin) {
  const fs::Disk& disk = environment_.disk();
  add_folder(folder, origin);
  const Origin of_entries = origin == Origin::environment ? Origin::editable : origin;
  for (const std::string& pth : env::paths_in(disk, folder, ".pth")) {
    const std::string content = env::read_text(disk, pth);
    for (std::string_view line : env::LinesOf(content)) {
      line = text::trim(line);
      if (line.starts_with("import ")) {
        const std::string finder(text::trim(line.substr(0, line.find(';')).substr(line.find(' '))));
        if (text::contains(finder, "editable"))
          add_finder(env::read_text(disk, path::join(folder, finder + ".py")), of_entries, pth);
      } else if (!line.empty() && !line.starts_with('#')) {
        const std::string entry = path::is_absolute(line) ? std::string(line) : path::join(folder, line);
        add_folder(entry, of_entries, pth);
        if (of_entries == Origin::editable && text::contains(path::leaf(pth), "editable") &&
            disk.resolve(entry).error == ENOENT)
          lost_sources_.push_back({.path = entry, .origin = of_entries, .pth = pth});
      }
    }
  }
}

void SearchPath::add_finder(const std::string& code, Origin origin, const std::string& pth) {
  const fs::Disk& disk = environment_.disk();
  std::string_view name;
  for (const std::string_view line : env::LinesOf(code)) {
    for (const std::string_view string : quoted_strings(line)) {
      const std::string top(std::exchange(name, string));
      if (!path::is_absolute(string) || string.size() < 2 || top.empty() ||
          top.find_first_of("./ ") != std::string::npos)
        continue;
      const std::string place(string.ends_with("/__init__.py") ? path::parent(string) : string);
      // setuptools leaves the ending off a single module.
      const std::string module = module_in(disk, std::string(path::parent(place)), std::string(path::leaf(place)));
      if (const fs::Resolved& real = disk.resolve(disk.resolve(place) ? place : module)) {
        mapped_.push_back({top, real.path, origin, pth});
      } else if (origin == Origin::editable && disk.resolve(place).error == ENOENT) {
        lost_sources_.push_back({.path = place, .origin = origin, .pth = pth});
      }
    }
  }
}

std::vector<Import> SearchPath::find(const std::string& name) const {
  const fs::Disk& disk = environment_.disk();
  std::vector<Import> found;
  bool is_settled = false;
  for (const Import& folder : folders_) {
    const fs::Resolved& place = disk.resolve(path::join(folder.path, name));
    // Python minds letter case, though the disk does not.
    const bool is_folder =
        place.is_folder() && path::leaf(disk.resolve_parent(path::join(folder.path, name)).path) == name;
    const std::string whole =
        is_folder && is_package_folder(disk, place.path) ? place.path : module_in(disk, folder.path, name);
    if (is_settled) {
      if (folder.origin == Origin::environment && found.front().hidden.empty()) found.front().hidden = whole;
    } else if (!whole.empty()) {
      found = {{name, whole, folder.origin, folder.pth}};
      is_settled = true;
      if (folder.origin != Origin::variable && folder.origin != Origin::user_site) break;
    } else if (is_folder) {
      found.push_back({name, place.path, folder.origin, folder.pth});
    }
  }
  for (const Import& mapped : mapped_) {
    if (mapped.name == name && (found.empty() || found.front().hidden.empty())) found.push_back(mapped);
  }
  return found;
}

const env::Package* SearchPath::editable_owner(std::string_view real_path) const {
  const auto found = std::ranges::find_if(outside_, [&](const Import& one) {
    return one.origin == Origin::editable && path::is_within(real_path, one.path);
  });
  return found == outside_.end() ? nullptr : environment_.packages().owner(found->pth);
}

void SearchPath::find_outside() {
  const fs::Disk& disk = environment_.disk();
  std::set<std::string> names;
  for (const Import& mapped : mapped_) names.insert(mapped.name);
  for (const Import& folder : folders_) {
    if (folder.origin == Origin::environment) continue;
    for (const fs::Entry& entry : disk.list(folder.path)) {
      // A project's folder has others that python could take for a namespace, such as build.
      if (entry.name.ends_with(".so") || entry.name.ends_with(".py") ||
          is_package_folder(disk, path::join(folder.path, entry.name)))
        names.insert(entry.name.substr(0, entry.name.find('.')));
    }
  }
  names.erase("");
  for (const std::string& name : names) {
    for (Import& found : find(name)) {
      if (found.origin == Origin::editable || !found.hidden.empty()) outside_.push_back(std::move(found));
    }
  }
}

}  // namespace rpathfix::scan::python
