#include "env/settings/kernels.h"

#include <set>
#include <utility>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "env/environment.h"
#include "env/formats/reading.h"
#include "env/places/discovery.h"
#include "env/places/locations.h"

namespace rpathfix::env {
namespace {

std::vector<std::string> jupyter_folders(const fs::Disk& disk, const Variables& variables,
                                         std::vector<std::string> prefixes) {
  std::vector<std::string> folders = folders_in_variable(variables, "JUPYTER_PATH");
  const bool moved = !value_of(variables, "JUPYTER_DATA_DIR").empty();
  folders.push_back(expand_path(moved ? "$JUPYTER_DATA_DIR" : "~/Library/Jupyter", variables));
  if (const auto active = active_environment(disk, variables)) prefixes.insert(prefixes.begin(), *active);
  append(prefixes, {"/usr/local", "/usr"});
  for (const std::string& prefix : prefixes) folders.push_back(path::join(prefix, "share/jupyter"));
  folders.push_back(expand_path("~/.ipython", variables));
  return real_folders(disk, folders);
}

std::string prefix_run_by(const fs::Disk& disk, const std::vector<std::string>& argv, const std::string& file) {
  const std::string& program = argv.front();
  if (is_one_of(path::leaf(program), {"conda", "mamba", "micromamba"})) {  // conda run -n NAME python ...
    const std::string root = environment_holding(disk, program).value_or("");
    for (std::size_t i = 1; i + 1 < argv.size(); ++i) {
      if (is_one_of(argv[i], {"-p", "--prefix"})) return environment_holding(disk, argv[i + 1]).value_or("");
      if (!is_one_of(argv[i], {"-n", "--name"}) || root.empty()) continue;
      return argv[i + 1] == "base" ? root : environment_holding(disk, root + "/envs/" + argv[i + 1]).value_or("");
    }
    return {};
  }
  // A bare "python" is the server's own. A server sees an environment's kernels only when it runs in that environment.
  return environment_holding(disk, path::is_absolute(program) ? program : file).value_or("");
}

}  // namespace

std::vector<Kernel> find_kernels(const fs::Disk& disk, const Variables& variables,
                                 const std::vector<std::string>& prefixes) {
  std::vector<Kernel> kernels;
  for (const std::string& data : jupyter_folders(disk, variables, prefixes)) {
    for (const std::string& folder : paths_in(disk, path::join(data, "kernels"))) {
      const std::string file = folder + "/kernel.json";
      const Json spec = read_json(disk, file);
      const std::vector<std::string> argv = spec["argv"].strings();
      if (argv.empty()) continue;
      kernels.push_back({.name = text::lower(path::leaf(folder)),
                         .display_name = spec["display_name"].string(),
                         .prefix = prefix_run_by(disk, argv, file)});
    }
  }
  return kernels;
}

std::vector<Kernel> kernels_running(const fs::Disk& disk, const Variables& variables, const std::string& prefix) {
  std::vector<Kernel> running;
  std::set<std::string> names;
  for (Kernel& kernel : find_kernels(disk, variables, {prefix})) {
    if (!disk.same_folder(kernel.prefix, prefix)) continue;
    if (names.insert(kernel.name).second) running.push_back(std::move(kernel));
  }
  return running;
}

}  // namespace rpathfix::env
