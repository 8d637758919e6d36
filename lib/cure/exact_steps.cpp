// No client can be handed a plan. A list of URLs comes nearest, but it reinstalls nothing and loses the credentials of
// a private channel. So each build is named exactly, with --no-deps: the client still solves, and then keeps only what
// was named. If a channel has changed meanwhile, it does the same or fails.
//
// Builds that are new, builds that are reinstalled and packages that go take a command each, since mamba's
// --force-reinstall ignores the version that it is given.
#include "cure/exact_steps.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/lists.h"
#include "cure/client_damage.h"
#include "env/places/locations.h"
#include "env/records/requirements.h"
#include "package/local_packages.h"

namespace rpathfix::cure {
namespace {

using env::BuildChange;
using installers::Install;
using installers::Site;

bool is_same_dist(const BuildChange& change) {
  return change.before && change.after && change.before->dist() == change.after->dist();
}

/// Removing a package deletes even the files that another has since written over, as when a package was split.
bool must_remove_first(const scan::ActivatedEnv& env, const std::vector<BuildChange>& changes, const Site& site) {
  std::set<std::string> leaving;
  for (const BuildChange& change : changes) {
    const Package* installed = change.after ? nullptr : env::installed_package(env.environment(), change.name());
    if (installed == nullptr) continue;
    for (const env::ListedFile file : env.environment().packages().files(*installed)) leaving.emplace(file.path);
  }
  if (leaving.empty()) return false;
  const package::LocalPackages local(env.disk(), env.cache(), {});
  // conda may need what is removed from its own environment, so there it takes evidence.
  const bool may_stop_client = site.client() != env::Client::micromamba && env::is_root(env.disk(), env.prefix());
  return std::ranges::any_of(changes, [&](const BuildChange& change) {
    if (!change.after) return false;
    const std::vector<package::LocalPackage> copies = local.copies_of(*change.after);
    if (copies.empty()) return !may_stop_client;
    return std::ranges::any_of(local.with_files(copies.front()).files,
                               [&](const env::RecordedFile& file) { return leaving.contains(file.path); });
  });
}

installers::Actions with_removal(installers::Actions actions, const scan::ActivatedEnv& env,
                                 const std::vector<BuildChange>& changes, const Site& site) {
  installers::Remove removal;
  for (const BuildChange& change : changes) {
    if (!change.after) removal.names.push_back(change.name());
  }
  if (!removal.names.empty())
    actions.emplace(must_remove_first(env, changes, site) ? actions.begin() : actions.end(), removal);
  return actions;
}

/// The subdir that the client must be told to find an old build, or "". `replaced` is that of the one that is
/// installed.
std::string subdir_to_tell(const Site& site, const std::string& subdir, const std::string& replaced) {
  const std::string chosen = site.settings()->subdir();
  const std::string& usual = chosen.empty() ? replaced : chosen;
  return subdir.starts_with("osx-") && usual.starts_with("osx-") && subdir != usual ? subdir : "";
}

}  // namespace

installers::Actions actions_to_make(const scan::ActivatedEnv& env, const std::vector<BuildChange>& changes,
                                    Install asked, const Site& site) {
  for (const Spec& spec : asked.specs) asked.channels.push_back(spec.channel);
  Install installed = {{}, Install::Mode::exactly, asked.channels, asked.subdir};
  Install reinstalled = {{}, Install::Mode::exactly_again, asked.channels, asked.subdir};
  // For a new python, the client links the noarch packages again by itself.
  const bool has_new_python = std::ranges::any_of(
      changes, [](const BuildChange& change) { return change.name() == "python" && !is_same_dist(change); });
  for (const BuildChange& change : changes) {
    if (!change.after) continue;
    const auto own = std::ranges::find(asked.specs, change.name(), &Spec::name);
    Spec spec = own != asked.specs.end() && own->is_bound ? *own : Spec();
    spec.text = env::exact_spec(*change.after);
    if (!is_same_dist(change) || spec.is_bound) {
      installed.specs.push_back(std::move(spec));
    } else if (!has_new_python || !change.before || !change.before->is_noarch_python) {
      reinstalled.specs.push_back(std::move(spec));
    }
  }
  installers::Actions actions;
  for (const Install& install : {installed, reinstalled}) {
    if (!install.specs.empty()) actions.emplace_back(install);
  }
  return with_removal(std::move(actions), env, changes, site);
}

installers::Steps steps_to_make(const scan::ActivatedEnv& env, const std::vector<BuildChange>& changes,
                                const Cure& cure) {
  // They are sought where the cure sought its own.
  Install asked = cure.find<Install>() == nullptr ? Install() : *cure.find<Install>();
  if (const auto* refetch = cure.find<installers::Refetch>()) {
    for (const Package& package : refetch->packages) asked.channels.push_back(package.channel_argument);
  }
  const Site site(env.environment(), env.machine().variables(), cure.client_damage);
  return installers::spell(site, actions_to_make(env, changes, std::move(asked), site)).steps;
}

installers::Steps way_back_from(const scan::ActivatedEnv& after, const env::Environment& spelt_for,
                                const std::vector<BuildChange>& changes) {
  const Site site(spelt_for, after.machine().variables(), client_damage_of(after, after.environment()));
  std::vector<BuildChange> reversed;
  std::map<std::string, Install> by_subdir;
  for (const BuildChange& change : changes) {
    if (change.is_reinstall()) continue;
    reversed.push_back({change.after, change.before});
    if (!change.before) continue;
    const Package& old = *change.before;
    const std::string subdir = subdir_to_tell(site, old.subdir, change.after ? change.after->subdir : "");
    Install& install =
        by_subdir.try_emplace(subdir, Install{.mode = Install::Mode::exactly, .subdir = subdir}).first->second;
    install.specs.push_back({env::exact_spec(old), old.channel_argument, {}, is_same_dist(change), old.subdir});
  }
  installers::Actions actions;
  for (const auto& [subdir, install] : by_subdir) actions.emplace_back(install);
  const auto lost_python = [](const BuildChange& change) { return change.name() == "python" && !change.after; };
  const installers::Prepare prepare{.stands_in_for_python =
                                        std::ranges::any_of(changes, lost_python) && installers::needs_python(site)};
  installers::Steps steps = installers::spell(site, {prepare}).steps;
  append(steps, installers::spell(site, with_removal(std::move(actions), after, reversed, site)).steps);
  return steps;
}

}  // namespace rpathfix::cure
