#include "rpathfix/environment.h"

#include "api/access.h"
#include "api/session.h"
#include "env/places/discovery.h"

namespace rpathfix {

struct Environment::Data {
  std::string prefix;
  std::string name;
  bool active = false;
};

const std::string& Environment::prefix() const { return data_->prefix; }
const std::string& Environment::name() const { return data_->name; }
bool Environment::active() const { return data_->active; }

std::vector<Environment> environments(const Options& options) {
  const api::Session session(options);
  const scan::Machine& machine = session.machine();
  const env::Hints hints = {.cwd = machine.setup().dyld.cwd, .prefix = session.envs().named_prefix()};
  const auto active = env::implied_environment(machine.disk(), machine.variables(), hints.cwd);
  std::vector<Environment> found;
  for (const std::string& prefix : env::find_environments(machine.disk(), machine.variables(), hints)) {
    const bool is_active = active && machine.disk().same_folder(*active, prefix);
    found.push_back(detail::Access::make<Environment>(
        {.prefix = prefix, .name = machine.environment(prefix).name(), .active = is_active}));
  }
  return found;
}

std::vector<std::string> settings_problems(const Options& options) {
  const api::Session session({.sysroot = options.sysroot, .variables = options.variables});
  return env::condarc_problems(session.disk(), session.machine().variables());
}

}  // namespace rpathfix
