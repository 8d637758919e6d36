#include "scan/roots/outside_roots.h"

#include "base/path.h"

namespace rpathfix::scan {

std::vector<Root> modules_of(const ActivatedEnv& env, const python::Import& import) {
  std::vector<std::string> files = {import.path};
  if (env.disk().resolve(import.path).is_folder()) files = Inventory(env.machine(), import.path).files();
  std::vector<Root> roots;
  for (const std::string& file : files) {
    if (!file.ends_with(".so") || is_test_data(std::string_view(file).substr(import.path.size()))) continue;
    std::optional<Root> root = root_for(env, file, false);
    if (root && root->kind == Root::Kind::module) roots.push_back(std::move(*root));
  }
  return roots;
}

}  // namespace rpathfix::scan
