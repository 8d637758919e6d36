#include "env/places/discovery.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/folding.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "env/environment.h"
#include "env/formats/reading.h"
#include "env/places/locations.h"
#include "env/settings/condarc.h"

namespace rpathfix::env {
namespace {

/// The folders whose children are environments.
std::vector<std::string> envs_folders(const fs::Disk& disk, const Variables& variables, const Hints& hints,
                                      const std::vector<std::string>& roots) {
  std::vector<std::string> folders = {workspace_envs(disk, hints.cwd)};
  for (const std::string& root : roots) folders.push_back(path::join(root, "envs"));
  for (const char* usual : {"~/.conda/envs", "~/.pixi/envs", "$PIXI_HOME/envs", "$PIXI_PROJECT_ROOT/.pixi/envs"}) {
    folders.push_back(expand_path(usual, variables));
  }
  for (const char* name : {"CONDA_ENVS_DIRS", "CONDA_ENVS_PATH"}) append(folders, folders_in_variable(variables, name));
  const Condarc condarc(disk, variables, roots);
  for (const char* key : {"envs_dirs", "envs_path"}) append(folders, condarc.folders(key));
  // Only a conda environment is likely to have others beside it. But looking into each folder of HOME would make
  // macOS ask the user for access to Documents and Desktop.
  const std::string& hinted = disk.resolve(hints.prefix).path;
  const std::string_view beside = path::parent(hinted);
  if (disk.resolve(hinted + "/conda-meta").is_folder() && !is_root(disk, hinted) &&
      beside != disk.resolve(value_of(variables, "HOME")).path) {
    folders.emplace_back(beside);
  }
  return real_folders(disk, folders);
}

std::vector<std::string> registered_environments(const fs::Disk& disk, const Variables& variables) {
  const std::string list = read_text(disk, expand_path("~/.conda/environments.txt", variables));
  std::vector<std::string> prefixes;
  for (const std::string_view line : LinesOf(list)) prefixes.emplace_back(text::trim(line));
  return prefixes;
}

std::vector<std::string> known_roots(const fs::Disk& disk, const Variables& variables, const Hints& hints) {
  std::vector<std::string> roots = all_roots(disk, variables, hints.prefix);
  // An installation in an unusual place shows through the environments that it registered.
  for (const std::string& prefix : real_folders(disk, registered_environments(disk, variables))) {
    roots.push_back(root_of(prefix));
  }
  return real_folders(disk, roots);
}

}  // namespace

std::vector<std::string> find_environments(const fs::Disk& disk, const Variables& variables, const Hints& hints) {
  std::vector<std::string> candidates = registered_environments(disk, variables);
  const std::vector<std::string> roots = known_roots(disk, variables, hints);
  for (const std::string& folder : envs_folders(disk, variables, hints, roots)) {
    append(candidates, paths_in(disk, folder));
  }
  append(candidates, roots);
  for (const auto& [name, value] : variables) {
    if (name.starts_with("CONDA_PREFIX")) candidates.push_back(value);  // CONDA_PREFIX_1 and so on are earlier ones.
  }
  std::erase_if(candidates,
                [&](const std::string& folder) { return !disk.resolve(folder + "/conda-meta").is_folder(); });
  for (const std::string& folder : {hints.prefix, value_of(variables, "VIRTUAL_ENV")}) {
    if (is_environment(disk, folder)) candidates.push_back(folder);
  }

  std::vector<std::string> prefixes = real_folders(disk, candidates);
  std::ranges::sort(prefixes);
  return prefixes;
}

std::string hint_key(const fs::Disk& disk, const std::string& prefix) {
  const bool is_listed =
      root_of(prefix) != prefix && !path::leaf(prefix).starts_with('.') && kind_of(disk, prefix) == Kind::conda;
  return is_listed ? path::join(path::parent(prefix), "*") : prefix;
}

std::string environment_named(const fs::Disk& disk, const Variables& variables, std::string_view name,
                              const Hints& hints) {
  std::set<std::string> names;
  std::vector<std::string> matching;
  for (const std::string& prefix : find_environments(disk, variables, hints)) {
    const std::string its_name = Environment(disk, prefix).name();
    names.insert(its_name);
    if (text::equal_folded(its_name, name)) matching.push_back(prefix);
  }
  if (names.empty()) fail(errc::not_found, "no environment is named '{}'; none was found at all", name);
  if (matching.empty()) {
    fail(errc::not_found, "no environment is named '{}'; the names are {}", name, text::join(names, ", "));
  }
  if (matching.size() == 1) return matching.front();

  std::vector<std::string> preferred = roots_in_use(disk, variables);
  preferred.emplace_back(path::parent(workspace_envs(disk, hints.cwd)));
  for (const std::string& root : preferred) {
    const auto found = std::ranges::find(matching, root, root_of);
    if (found != matching.end()) return *found;
  }
  fail(errc::bad_option, "several environments are named '{}'; choose one by its prefix: {}", name,
       text::join(matching, ", "));
}

std::optional<std::string> active_environment(const fs::Disk& disk, const Variables& variables) {
  std::vector<std::string> active =
      real_folders(disk, {value_of(variables, "VIRTUAL_ENV"), value_of(variables, "CONDA_PREFIX")});
  std::erase_if(active, [&](const std::string& prefix) { return !is_environment(disk, prefix); });
  if (active.empty()) return std::nullopt;
  for (const std::string& bin : folders_in_variable(variables, "PATH")) {
    const std::string above(path::parent(disk.resolve(bin).path));
    for (const std::string& prefix : active) {
      if (disk.same_folder(prefix, above)) return prefix;
    }
  }
  return active.front();
}

std::vector<std::string> condarc_problems(const fs::Disk& disk, const Variables& variables) {
  return Condarc(disk, variables, known_roots(disk, variables, {})).problems();
}

std::string workspace_envs(const fs::Disk& disk, const std::string& cwd) {
  const fs::Resolved& start = disk.resolve(cwd);
  if (!start) return {};
  for (std::string folder = start.path; folder != "/"; folder.resize(path::parent(folder).size())) {
    if (disk.resolve(folder + "/.pixi/envs").is_folder()) return folder + "/.pixi/envs";
  }
  return {};
}

std::optional<std::string> workspace_environment(const fs::Disk& disk, const std::string& workspace) {
  const std::string folder(workspace.ends_with(".toml") ? path::parent(workspace) : workspace);
  // With no manifest beside it, .pixi holds pixi's global tools.
  if (!disk.resolve(folder + "/pixi.toml") && !disk.resolve(folder + "/pyproject.toml")) return std::nullopt;
  const std::string envs = folder + "/.pixi/envs";
  std::vector<std::string> prefixes =
      is_environment(disk, envs + "/default") ? std::vector{envs + "/default"} : paths_in(disk, envs);
  std::erase_if(prefixes, [&](const std::string& prefix) { return !is_environment(disk, prefix); });
  return prefixes.size() == 1 ? std::optional(disk.resolve(prefixes.front()).path) : std::nullopt;
}

std::optional<std::string> implied_environment(const fs::Disk& disk, const Variables& variables,
                                               const std::string& cwd) {
  std::optional<std::string> active = active_environment(disk, variables);
  if (active && (!is_root(disk, *active) || disk.same_folder(*active, value_of(variables, "VIRTUAL_ENV"))))
    return active;
  const std::string envs = workspace_envs(disk, cwd);
  std::optional<std::string> own =
      envs.empty() ? std::nullopt : workspace_environment(disk, std::string(path::parent(path::parent(envs))));
  return own ? own : active;
}

}  // namespace rpathfix::env
