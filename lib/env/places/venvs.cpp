#include "env/places/venvs.h"

#include <array>

#include "base/lists.h"
#include "base/path.h"
#include "env/environment.h"
#include "env/formats/reading.h"
#include "env/places/locations.h"
#include "env/settings/kernels.h"

namespace rpathfix::env {
namespace {

/// Those of virtualenvwrapper, pipenv, Poetry, pipx and uv.
constexpr std::array folders_of_venvs = {"$WORKON_HOME",
                                         "~/.virtualenvs",
                                         "~/.venvs",
                                         "~/venvs",
                                         "~/.local/share/virtualenvs",
                                         "~/Library/Caches/pypoetry/virtualenvs",
                                         "$PIPX_HOME/venvs",
                                         "~/.local/pipx/venvs",
                                         "~/.local/share/pipx/venvs",
                                         "~/Library/Application Support/pipx/venvs",
                                         "$UV_TOOL_DIR",
                                         "~/.local/share/uv/tools"};

}  // namespace

std::vector<std::string> venvs_made_from(const fs::Disk& disk, const Variables& variables, const std::string& cwd,
                                         const std::string& base) {
  std::vector<std::string> places = {value_of(variables, "VIRTUAL_ENV")};
  for (const char* folder : folders_of_venvs) append(places, paths_in(disk, expand_path(folder, variables)));
  append(places, paths_in(disk, path::join(root_of(base), "envs")));
  for (const Kernel& kernel : find_kernels(disk, variables, {base})) places.push_back(kernel.prefix);
  // Only these names: looking into each folder of HOME would make macOS ask for access to Documents and Desktop.
  for (std::string folder : {disk.resolve(cwd).path, value_of(variables, "HOME")}) {
    for (; folder.size() > 1; folder.resize(path::parent(folder).size())) {
      for (const char* name : {"", ".venv", "venv", ".env", "env"}) places.push_back(path::join(folder, name));
    }
  }

  std::vector<std::string> venvs = real_folders(disk, places);
  std::erase_if(venvs, [&](const std::string& prefix) {
    const Environment environment(disk, prefix);
    return !environment.venv() || !disk.same_folder(environment.venv()->base_prefix, base);
  });
  return venvs;
}

}  // namespace rpathfix::env
