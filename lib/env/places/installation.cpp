#include "env/places/installation.h"

#include "base/lists.h"
#include "base/path.h"
#include "env/places/locations.h"

namespace rpathfix::env {

std::optional<Version> client_version(const Environment& environment, const Variables& variables,
                                      std::string_view program) {
  const fs::Disk& disk = environment.disk();
  // An environment may lie outside the installation, and an installation's client need not be on PATH.
  std::vector<std::string> roots;
  for (const std::string& folder : folders_in_variable(variables, "PATH")) {
    const fs::Resolved& file = disk.resolve(path::join(folder, program));
    if (file.is_file() && roots.empty()) roots.emplace_back(path::parent(path::parent(file.path)));
  }
  append(roots, all_roots(disk, variables, environment.prefix()));
  for (const std::string& root : roots) {
    const Environment installation(disk, root);
    if (const Package* installed = installation.packages().find(program)) return Version::parse(installed->version);
  }
  return std::nullopt;
}

}  // namespace rpathfix::env
