// The same packages from another place: the channel that the other side came from, or the right subdir.
#include <fmt/format.h>

#include "base/text.h"
#include "cure/sources/common.h"
#include "env/settings/channel.h"

namespace rpathfix::cure::sources {
namespace {

/// Either side of the mismatch may be the one to move.
void match_channels(const diagnose::PackageEvidence& packages, Proof& proof) {
  const auto move = [&](const Package& package, const std::string& spec, const std::string& channel) {
    proof.offer({fmt::format("take {} from {}", package.name,
                             env::is_url(channel) ? env::Channel::parse(channel).name : channel),
                 {Install{{{.text = spec, .channel = channel, .is_bound = true}}}}});
  };
  const Package& provider = *packages.mismatch.provider;
  const Package& needing = *packages.requester_owner;
  if (!packages.mismatch.library_channel.empty()) {
    const std::string declared = needing.spec_for(provider.name);
    move(provider, declared.empty() || text::contains(declared, "::") ? provider.name : declared,
         packages.mismatch.library_channel);
  }
  // What a known add-on channel builds is seldom in a base channel too.
  const bool is_addition = !env::is_base_channel(needing.channel) &&
                           env::is_base_channel(env::Channel::parse(packages.mismatch.library_channel).name);
  if (env::is_base_channel(provider.channel) && !is_addition) move(needing, needing.name, provider.channel_argument);
}

/// The same version has the same libraries.
Specs for_wanted_subdir(const Finding& finding) {
  const Package* owner = finding.packages.owner;
  if (finding.packages.mismatch.wanted_subdir.empty() || !is_conda_package(owner)) return {};
  return {
      {owner->name + "=" + owner->version, owner->channel_argument, {}, true, finding.packages.mismatch.wanted_subdir}};
}

}  // namespace

void channels(const Finding& chief, Proof& proof) {
  if (!may_change_builds(chief)) return;
  if (chief.packages.mismatch.channels_differ && proof.findings().size() == 1) match_channels(chief.packages, proof);
  if (const Specs specs = for_all(proof, for_wanted_subdir); !specs.empty()) {
    proof.offer(
        {fmt::format("install the {} build of {}", proof.subdir(), specs.size() == 1 ? specs.front().name() : "each"),
         {Install{specs}}});
  }
}

}  // namespace rpathfix::cure::sources
