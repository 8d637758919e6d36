#include "api/operands.h"

#include <map>

#include "base/fail.h"
#include "package/archive_format.h"
#include "scan/roots/imported_files.h"
#include "scan/roots/named_files.h"
#include "scan/roots/traced_roots.h"

namespace rpathfix::api {
namespace {

/// A file that a package lists is a finding when it is gone.
bool is_path(const Session& session, const std::string& operand) {
  const std::string absolute = session.absolute(operand);
  return !operand.empty() &&
         (session.disk().resolve_parent(absolute) || session.envs().for_path(absolute)->owner(absolute) != nullptr);
}

/// The chosen environments that have an import or a package of this name.
std::vector<scan::ActivatedEnvPtr> envs_with(const Session& session, const std::string& name) {
  std::vector<scan::ActivatedEnvPtr> envs;
  if (!scan::may_be_name(name) || (!session.chooses_several() && session.envs().default_prefix().empty())) return envs;
  for (const std::string& prefix : session.chosen_prefixes()) {
    const scan::ActivatedEnvPtr chosen = session.envs().at(prefix);
    const std::size_t known = envs.size();
    for (const scan::ActivatedEnvPtr& env : {chosen, chosen->shared_base()}) {
      // The records are read later, beside other work, unless only they can tell.
      if (env == nullptr || (scan::imported_files(*env, name).starts.empty() && !env->named_files({name}).is_known()))
        continue;
      envs.push_back(env);
      break;
    }
    // "No problems" must not seem to speak for an environment that was named, and lacks it.
    if (envs.size() == known && session.chooses_several() && !session.options().all_envs)
      fail(errc::not_found, "{} is not there, and is no import or package of {}", name, prefix);
  }
  return envs;
}

[[noreturn]] void fail_as_unknown(const Session& session, const std::string& operand) {
  if (!scan::may_be_name(operand) || package::is_named_as_archive(operand))
    fail(errc::not_found, "{} is not there", operand.empty() ? "''" : operand);
  const std::string prefix = session.options().all_envs ? "any environment" : session.envs().default_prefix();
  if (prefix.empty())
    fail(errc::not_found, "{} is not there; to look for a package, choose an environment with -p or -n", operand);
  fail(errc::not_found, "{} is not there, and is no import or package of {}", operand, prefix);
}

}  // namespace

std::vector<std::pair<scan::ActivatedEnvPtr, scan::Scope>> scopes_of(const Session& session,
                                                                     const std::vector<std::string>& operands) {
  std::map<std::string, std::pair<scan::ActivatedEnvPtr, scan::Scope>> by_prefix;
  const auto scope_in = [&](const scan::ActivatedEnvPtr& env) -> scan::Scope& {
    return by_prefix.try_emplace(env->prefix(), env, scan::Scope()).first->second.second;
  };
  for (const std::string& operand : operands) {
    if (is_path(session, operand)) {
      scope_in(session.envs().for_path(session.absolute(operand))).paths.push_back(session.absolute(operand));
      continue;
    }
    const std::vector<scan::ActivatedEnvPtr> envs = envs_with(session, operand);
    if (envs.empty()) fail_as_unknown(session, operand);
    for (const scan::ActivatedEnvPtr& env : envs) scope_in(env).names.push_back(operand);
  }
  if (operands.empty()) {
    for (const std::string& prefix : session.chosen_prefixes()) scope_in(session.envs().at(prefix));
  }
  std::vector<std::pair<scan::ActivatedEnvPtr, scan::Scope>> scopes;
  scopes.reserve(by_prefix.size());
  for (auto& [prefix, scope] : by_prefix) scopes.push_back(std::move(scope));
  return scopes;
}

std::optional<NamedRoots> roots_to_trace(const Session& session, const std::string& operand) {
  if (is_path(session, operand) || !scan::may_be_name(operand)) return std::nullopt;
  if (const std::string prefix = session.envs().default_prefix(); !prefix.empty() && !session.chooses_several()) {
    const scan::ActivatedEnvPtr env = session.envs().at(prefix);
    if (std::vector<scan::Root> modules = scan::modules_of_import(*env, operand); !modules.empty())
      return NamedRoots{env, std::move(modules)};
  }
  const std::vector<scan::ActivatedEnvPtr> envs = envs_with(session, operand);
  if (envs.empty()) return std::nullopt;
  NamedRoots named{envs.front(), scan::roots_of_package(*envs.front(), operand)};
  if (named.roots.empty())
    fail(errc::bad_option, "{} has no compiled code, nor has what it requires; to see whether it imports, use `check`",
         operand);
  return named;
}

}  // namespace rpathfix::api
