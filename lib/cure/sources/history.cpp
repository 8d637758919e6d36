// The builds from before the transaction that brought the fault about.
#include <set>

#include "cure/sources/common.h"
#include "env/settings/channel.h"

namespace rpathfix::cure::sources {

void history(const Finding& chief, Proof& proof) {
  if (!may_change_builds(chief)) return;
  std::set<std::string> names;
  Specs specs;
  const auto take = [&](const env::PackageChange& change) {
    if (change.added() || !names.insert(change.name).second) return false;
    Spec& spec = specs.emplace_back(Spec::exactly(change.old_package()));
    // Nothing but the channel tells the two apart.
    spec.is_bound = !change.removed() && !spec.channel.empty() &&
                    !env::is_same_channel(change.old_channel, change.new_channel) &&
                    change.old_version == change.new_version && change.old_build == change.new_build;
    return true;
  };
  for (const Finding& finding : proof.findings()) {
    for (const env::Event& event : finding.packages.cause.reversible) take(*event.change);
  }
  // What the same transaction moved along with them must go back too.
  for (bool grows = !specs.empty(); grows;) {
    grows = false;
    const std::vector<env::PackageChange>& changes = chief.packages.cause.revision->changes;
    for (const std::string& name : proof.packages_in_the_way(specs)) {
      const auto change = std::ranges::find(changes, name, &env::PackageChange::name);
      if (change != changes.end() && take(*change)) grows = true;
    }
  }
  proof.offer({"go back to " + in_words(specs), {Install{specs}}, Basis::recorded, Cure::Kind::going_back});
}

}  // namespace rpathfix::cure::sources
