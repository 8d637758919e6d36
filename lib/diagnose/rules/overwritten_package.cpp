
#include "base/path.h"
#include "diagnose/rule.h"
#include "scan/hosts/python.h"
#include "scan/roots/recorded_roots.h"

namespace rpathfix::diagnose::rules::overwritten_package {
namespace {

/// The conda package whose file at this path the wheel has replaced, or null.
const env::Package* replaced_at(const ActivatedEnv& env, const std::string& file, const env::Package& wheel) {
  const std::vector<env::Owner> owners = env.owners(file);
  const bool is_replaced = owners.size() > 1 && !owners.front().package->is_wheel() && env.owner(file) == &wheel;
  return is_replaced ? owners.front().package : nullptr;
}

/// The modules beside a file that are still the conda package's alone.
std::vector<std::string> left_over(const ActivatedEnv& env, const std::string& file, const env::Package& package) {
  std::vector<std::string> modules;
  for (const std::string& module : scan::listed_binaries_in(env, scan::python::top_level_folder(file))) {
    const std::vector<env::Owner> owners = env.owners(module);
    if (owners.size() == 1 && owners.front().package == &package && env.disk().resolve(module) &&
        scan::python::is_importable(module)) {
      modules.push_back(module);
    }
  }
  return modules;
}

std::vector<Cause> notice(const RuleContext& context) {
  const ActivatedEnv& env = context.env();
  std::vector<Cause> causes;
  if (context.is_of_files() || env.environment().kind() != env::Kind::conda) return causes;
  for (const env::Package* wheel : env.environment().packages().wheels()) {
    for (const env::ListedFile recorded : env.environment().packages().files(*wheel)) {
      if (!recorded.path.ends_with(".so") && !recorded.path.ends_with("/__init__.py")) continue;
      const std::string file = path::join(env.prefix(), recorded.path);
      const env::Package* package =
          scan::python::top_level_folder(file).empty() ? nullptr : replaced_at(env, file, *wheel);
      if (package == nullptr) continue;
      std::vector<std::string> modules = left_over(env, file, *package);
      if (!modules.empty() && (context.is_in_scope(*package) || context.is_in_scope(*wheel))) {
        causes.push_back({.path = file, .affected = std::move(modules)});
      }
      break;
    }
  }
  return causes;
}

void describe(FindingWriter& writer) {
  const Finding& finding = writer.finding();
  writer.headline(fmt::format("{} is partly from pip and partly from conda", everyday_name(finding.path())));
  writer.say("{} is left over from the other, so two builds, each with its own libraries, can meet in one process.",
             writer.with_owner(finding.affected.front()));
}

}  // namespace

extern const Rule rule = {
    .name = "overwritten-package",
    .summary = "A wheel was written over part of a conda package",
    .explanation = R"(pip has installed a wheel into the folder of a conda package. It replaced the files
that both have, and left conda's other compiled modules in place. Each half may
load, but they were built apart and use different copies of the same libraries.
Whether that fails depends on what you import, so this is a warning. A wheel that
has replaced all of the package is no problem.

The cure is to keep one: uninstall the wheel, and reinstall the conda package.

It is tempting to install one of them again. That only changes which half is on top.)",
    .beyond_repair = "one of the two packages has to go",
    .notice = notice,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::overwritten_package
