#include "diagnose/rule_context.h"

#include <algorithm>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "env/places/other_installers.h"
#include "scan/faults/stand_ins.h"
#include "scan/hosts/languages.h"

namespace rpathfix::diagnose {

bool RuleContext::is_in_scope(const std::string& real_path) const {
  if (env_.packaged() != nullptr) return env_.packaged()->has(real_path);
  return !survey_.scope.files_alone || std::ranges::count(survey_.roots, real_path, &Root::path) > 0;
}

bool RuleContext::is_in_scope(const env::Package& package) const {
  return survey_.scope.whole() || (survey_.named && std::ranges::count(survey_.named->packages(), &package) > 0);
}

std::vector<std::string> RuleContext::paths_of(const std::vector<std::size_t>& roots) const {
  std::vector<std::string> paths;
  std::vector<std::string> libraries;
  for (const std::size_t position : roots) {
    const Root& root = survey_.roots[position];
    (root.kind == Root::Kind::library && !root.named ? libraries : paths).push_back(root.path);
  }
  if (paths.empty()) paths = std::move(libraries);
  sort_unique(paths);
  return paths;
}

std::string RuleContext::package_key(const std::string& path) const {
  if (const env::Package* package = env_.owner(path)) return package->record;
  if (std::string folder = scan::package_folder_of(path); !folder.empty()) return folder;
  if (const std::size_t app = path.find(".app/"); app != std::string::npos) return path.substr(0, app);
  const env::OtherInstaller installer = env::installer_of(path);
  if (installer.kind != env::OtherInstaller::Kind::pip && !installer.name.empty())
    return installer.prefix + " " + installer.name;
  return env_.holds(path) ? path : std::string(path::parent(path));
}

const std::unordered_set<std::string>& RuleContext::faults_without(const std::vector<std::string>& variables,
                                                                   std::size_t root) const {
  const std::string names = text::join(variables, "=");
  return faults_.get(names + "=" + std::to_string(root), [&] {
    const scan::Simulator& simulator = *simulators_.get(names, [&] {
      dyld::Settings settings = env_.settings();
      for (const std::string& name : variables) settings.variables.erase(name);
      return std::make_unique<scan::Simulator>(env_.machine(), settings);
    });
    std::unordered_set<std::string> identities;
    for (const Fault& fault : scan::faults_in(env_, simulator.run(survey_.roots[root]).trace())) {
      identities.insert(fault.identity());
    }
    return identities;
  });
}

}  // namespace rpathfix::diagnose
