#include "diagnose/channel_evidence.h"

#include "base/path.h"
#include "env/settings/channel.h"
#include "package/library_table.h"
#include "scan/quirks.h"

namespace rpathfix::diagnose {
namespace {

/// Where a package's build took its libraries from, as -c takes it; "" if that cannot be told.
std::string library_channel_of(const env::Package& needing, const env::Package& provider, std::string_view library) {
  if (env::is_base_channel(needing.channel)) return needing.channel_argument;
  if (scan::has_quirk(needing.channel, scan::Quirk::builds_on_conda_forge)) return "conda-forge";
  if (scan::has_quirk(needing.channel, scan::Quirk::builds_on_defaults)) return "defaults";
  // An add-on channel may have its own libraries, but it does not carry the general ones.
  if (!package::is_general_library(library)) return needing.channel_argument;
  return provider.channel == "conda-forge" ? "" : "conda-forge";
}

}  // namespace

void add_channels(Finding& finding) {
  PackageEvidence& packages = finding.packages;
  const env::Package* needing = packages.requester_owner;
  const env::Package* provider = packages.mismatch.provider;
  const auto has_channel = [](const env::Package* package) {
    return is_conda_package(package) && !package->channel.empty();
  };
  if (!has_channel(needing) || !has_channel(provider) || !packages.cause.violations.empty() ||
      env::is_same_channel(needing->channel, provider->channel))
    return;

  const std::string_view library = path::leaf(finding.evidence.library);
  const std::optional<package::Provider> known = package::known_provider(library);
  const std::optional<env::MatchSpec> bound = known ? env::MatchSpec::parse(known->spec) : std::nullopt;
  if (bound && !bound->version.empty() && !bound->matches(*provider)) return;
  if (bound && bound->name != provider->name && finding.evidence.symbol.empty()) return;

  const std::string channel = library_channel_of(*needing, *provider, library);
  if (env::is_same_channel(env::Channel::parse(channel).name, provider->channel)) return;
  packages.mismatch.channels_differ = true;
  packages.mismatch.library_channel = channel;
}

}  // namespace rpathfix::diagnose
