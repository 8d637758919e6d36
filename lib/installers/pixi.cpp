// pixi installs what its lock file says, and the lock file follows a manifest that other people and platforms share. So
// a package that the lock file has is only put back. Any other is added to the manifest, for this platform alone, and
// to a feature that reaches this environment and as few others as may be.

#include <fmt/format.h>

#include "base/path.h"
#include "env/settings/channel.h"
#include "env/settings/pixi_workspace.h"
#include "installers/spelling.h"

namespace rpathfix::installers {
namespace {

/// pixi takes its channels from the manifest, and reads none of conda's settings.
std::string for_pixi(const Spec& spec) {
  if (!spec.is_bound || spec.channel.empty()) return spec.text;
  return (env::is_on_default_host(spec.channel) ? env::Channel::parse(spec.channel).name : spec.channel) +
         "::" + spec.text;
}

Words names_for_pixi(const Packages& packages) {
  Words names;
  for (const Package& package : packages) {
    if (is_conda_package(&package) || package.installer == env::Installer::pixi)
      names.push_back(env::exact_spec({.name = package.name}));
  }
  return names;
}

struct Pixi {
  const Site& site;
  Spelling& out;

  void operator()(const Install& install) const {
    if (install.mode != Install::Mode::solving) return;
    const env::PixiWorkspace workspace(site.environment());
    Words names;
    Words specs;
    bool is_locked = true;
    for (const Spec& spec : install.specs) {
      names.push_back(spec.name());
      specs.push_back(for_pixi(spec));
      const auto* locked = workspace.locked(spec.name());
      is_locked &= locked != nullptr && spec.parsed() && spec.parsed()->matches(*locked);
    }
    // `pixi install` goes by a hash of the lock file, and misses a package that something else removed.
    if (is_locked) return in_environment("reinstall", names);
    const std::string feature = workspace.feature_for(names);
    out.run(command("add") + (feature.empty() ? Words() : Words{"--feature", feature}) +
            (workspace.platform().empty() ? Words() : Words{"--platform", workspace.platform()}) + specs);
    // `add` brings only the default environment up to date.
    if (name() != "default") in_environment("install", {});
  }

  void operator()(const Refetch& refetch) const {
    const Words names = names_for_pixi(refetch.packages);
    if (names.empty() || refetch.goal == Refetch::Goal::built_here) return;
    in_environment(refetch.goal == Refetch::Goal::newest ? "update" : "reinstall", names);
    // `update` changes only the lock file.
    if (refetch.goal == Refetch::Goal::newest) in_environment("install", {});
  }

  void operator()(const UninstallWheel& uninstall) const {
    const Words names = names_for_pixi({uninstall.wheel});
    if (names.empty()) return;
    const std::string feature = env::PixiWorkspace(site.environment()).feature_for(names);
    out.run(command("remove") + (feature.empty() ? Words() : Words{"--feature", feature}) + Words{"--pypi"} + names);
  }

  void operator()(const ListBuilds& list) const {
    if (!list.package.is_wheel())
      out.run(command("search") + Words{"--json", "--platform", list.subdir, list.package.name});
  }

  void operator()(const Recreate& /*action*/) const { in_environment("reinstall", {}); }

  template <typename Other>
  void operator()(const Other& /*action*/) const {}

  std::string name() const { return std::string(path::leaf(site.prefix())); }

  Words command(const std::string& verb) const {
    const std::string manifest = env::pixi_manifest_of(site.environment());
    return Words{"pixi", verb} + (manifest.empty() ? Words() : Words{"--manifest-path", manifest});
  }

  void in_environment(const std::string& verb, const Words& names) const {
    out.run(command(verb) + Words{"--environment", name()} + names);
  }
};

void spell_pixi_global(const Site& site, const Action& action, Spelling& spelling) {
  const std::string name(path::leaf(site.prefix()));
  if (const auto* install = std::get_if<Install>(&action);
      install != nullptr && install->mode == Install::Mode::solving) {
    Words command = {"pixi", "global", "add", "--environment", name};
    for (const Spec& spec : install->specs) command.push_back(for_pixi(spec));
    spelling.run(std::move(command));
  }
  const auto* refetch = std::get_if<Refetch>(&action);
  if (refetch == nullptr || names_for_pixi(refetch->packages).empty()) return;
  if (refetch->goal == Refetch::Goal::newest) return spelling.run({"pixi", "global", "update", name});
  // `pixi global install --force-reinstall` deletes the environment, and installs only the packages that it is given.
  spelling.by_hand.push_back(fmt::format("delete {}, and have `pixi global sync` make it again", site.prefix()));
}

}  // namespace

void spell_pixi(const Site& site, const Action& action, Spelling& spelling) {
  if (!site.is_here()) return;
  if (site.client() == Client::pixi) std::visit(Pixi{site, spelling}, action);
  if (site.client() == Client::pixi_global) spell_pixi_global(site, action, spelling);
}

}  // namespace rpathfix::installers
