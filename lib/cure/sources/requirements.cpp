// What the installed packages require of each other, and do not get.
#include "base/lists.h"
#include "base/text.h"
#include "cure/sources/common.h"
#include "env/settings/channel.h"

namespace rpathfix::cure::sources {
namespace {

/// A requirement may name a channel by a URL with its password.
Spec as_required(const env::Requirement& requirement) {
  const std::size_t colons = requirement.text.rfind("::");
  if (colons == std::string::npos) return {requirement.text, requirement.of->channel_argument};
  const env::Channel channel = env::Channel::parse(requirement.text.substr(0, colons));
  return {
      requirement.text.substr(colons + 2), channel.argument == "*" ? "" : channel.argument, {}, true, channel.subdir};
}

/// ">=1,<3" adds nothing to ">=1,<2".
Specs without_implied(const Specs& specs) {
  const auto implies = [](const Spec& one, const Spec& other) {
    const std::optional<env::MatchSpec> narrow = one.parsed();
    const std::optional<env::MatchSpec> wide = other.parsed();
    return narrow && wide && narrow->implies(*wide);
  };
  Specs kept;
  for (const Spec& spec : specs) {
    if (std::ranges::any_of(kept, [&](const Spec& earlier) { return implies(earlier, spec); })) continue;
    std::erase_if(kept, [&](const Spec& earlier) { return implies(spec, earlier); });
    kept.push_back(spec);
  }
  return kept;
}

}  // namespace

void requirements(const Finding& chief, Proof& proof) {
  if (!may_change_builds(chief)) return;
  const Specs specs = for_all(proof, [](const Finding& finding) {
    Specs violated;
    for (const env::Requirement& requirement : finding.packages.cause.violations)
      violated.push_back(as_required(requirement));
    return violated;
  });
  Words names;
  for (const Spec& spec : specs) names.push_back(spec.name());
  sort_unique(names);
  proof.offer({"install " + text::listed(names) + " as required", {Install{without_implied(specs)}}, Basis::recorded});
  if (const Package* source = chief.packages.mismatch.variant_source) {
    proof.offer({"take them in one variant",
                 {Install{{{chief.packages.owner->name + "=*=*" + source->variant(), source->channel_argument}}}}});
  }
}

}  // namespace rpathfix::cure::sources
