#include "scan/roots/imported_files.h"

#include <utility>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "scan/activated_env.h"
#include "scan/hosts/python.h"
#include "scan/hosts/r.h"

namespace rpathfix::scan {
namespace {

/// The folders from which python takes compiled modules.
std::vector<std::string> module_folders(const env::Environment& environment) {
  std::vector<std::string> folders = environment.site_packages();
  folders.push_back(path::join(path::parent(python::own_site_packages(environment)), "lib-dynload"));
  folders.push_back(python::base_modules_folder(environment));
  return env::real_folders(environment.disk(), folders);
}

/// The folder at this path, and the modules that are the path with an ending.
void add_start(const ActivatedEnv& env, const std::string& start, ImportedFiles& to) {
  if (const fs::Resolved& folder = env.disk().resolve(start); folder.is_folder()) {
    to.starts.push_back(folder.path + "/");
    append(to.files, Inventory(env.machine(), folder.path).files());
    to.files.push_back(folder.path + "/__init__.py");
  }
  const std::string stem = std::string(path::leaf(start)) + ".";
  for (const std::string& file : env::paths_in(env.disk(), std::string(path::parent(start)))) {
    if (!path::leaf(file).starts_with(stem) || !(file.ends_with(".so") || file.ends_with(".py"))) continue;
    to.files.push_back(file);
    to.starts.push_back(env.disk().resolve(file).path);
  }
}

}  // namespace

ImportedFiles imported_files(const ActivatedEnv& env, const std::string& name) {
  ImportedFiles found;
  const std::string relative = text::replace_all(name, ".", "/");
  for (python::Import& import : env.python_path().find(name.substr(0, name.find('.')))) {
    if (import.origin == python::Import::Origin::environment) continue;
    const std::size_t slash = relative.find('/');
    const std::size_t known = found.starts.size();
    if (slash != std::string::npos) add_start(env, import.path + relative.substr(slash), found);
    // A build folder is not laid out as the package is.
    if (found.starts.size() == known)
      found.starts.push_back(env.disk().resolve(import.path).is_folder() ? import.path + "/" : import.path);
    found.outside.push_back(std::move(import));
  }
  for (const std::string& folder : module_folders(env.environment())) {
    add_start(env, path::join(folder, relative), found);
    // ssl, sqlite3 and ctypes keep their compiled part in _ssl and so on.
    if (folder.ends_with("/lib-dynload")) add_start(env, path::join(folder, "_" + relative), found);
  }
  if (found.starts.empty()) {
    add_start(env, r::package_folder(env.prefix(), name), found);
    found.is_for_r = !found.starts.empty();
  }
  return found;
}

}  // namespace rpathfix::scan
