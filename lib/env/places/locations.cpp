#include "env/places/locations.h"

#include <array>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "env/settings/shell.h"

namespace rpathfix::env {
namespace {

constexpr std::array<std::string_view, 12> usual_root_names = {"anaconda",   "anaconda2",  "anaconda3", "miniconda",
                                                               "miniconda2", "miniconda3", "miniforge", "miniforge3",
                                                               "mambaforge", "micromamba", "conda",     "mamba"};

constexpr std::array usual_root_parents = {"~",    "~/opt",      "~/.local",      "~/.local/share", "$XDG_DATA_HOME",
                                           "/opt", "/usr/local", "/opt/homebrew", "/Applications",  "/"};

}  // namespace

bool is_root(const fs::Disk& disk, const std::string& prefix) {
  const auto has = [&](std::string_view name) { return disk.resolve(path::join(prefix, name)).is_folder(); };
  if (root_of(prefix) != prefix || !has("conda-meta")) return false;
  return has("condabin") || has("envs") || has("pkgs") || is_one_of(text::lower(path::leaf(prefix)), usual_root_names);
}

std::string root_of(const std::string& prefix) {
  const std::string_view parent = path::parent(prefix);
  return path::leaf(parent) == "envs" ? std::string(path::parent(parent)) : prefix;
}

std::vector<std::string> roots_in_use(const fs::Disk& disk, const Variables& variables) {
  std::vector<std::string> roots = {root_of(path::normalize(value_of(variables, "CONDA_PREFIX"))),
                                    expand_path(value_of(variables, "MAMBA_ROOT_PREFIX"), variables),
                                    expand_path(value_of(variables, "CONDA_ROOT"), variables)};
  roots.emplace_back(path::parent(path::parent(value_of(variables, "CONDA_EXE"))));
  return real_folders(disk, roots);
}

std::vector<std::string> all_roots(const fs::Disk& disk, const Variables& variables, const std::string& prefix) {
  std::vector<std::string> roots = {root_of(disk.resolve(prefix).path)};
  append(roots, roots_in_use(disk, variables));
  for (const char* pattern : usual_root_parents) {
    const std::string parent = expand_path(pattern, variables);
    for (const std::string_view name : usual_root_names) roots.push_back(path::join(parent, name));
  }
  for (const char* casks : {"/opt/homebrew/Caskroom", "/usr/local/Caskroom"}) {
    for (const char* name : {"miniforge", "miniconda", "mambaforge"}) {
      roots.push_back(path::join(casks, name) + "/base");
    }
  }
  return real_folders(disk, roots);
}

std::vector<std::string> folders_in_variable(const Variables& variables, std::string_view name, char separator) {
  const std::string value = value_of(variables, name);
  std::vector<std::string> folders;
  for (const std::string_view item : text::split(value, separator)) {
    if (!item.empty()) folders.push_back(expand_path(text::trim(item), variables));
  }
  return folders;
}

std::string expand_path(std::string_view path, const Variables& variables) {
  const bool from_home = path == "~" || path.starts_with("~/");
  const std::string quoted = std::string(from_home ? "\"${HOME}" : "\"").append(path.substr(from_home ? 1 : 0)) + "\"";
  return shell::expand(quoted, variables).value_or("");
}

}  // namespace rpathfix::env
