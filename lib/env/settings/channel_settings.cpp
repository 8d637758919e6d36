// Records and the history keep a channel's URL without its credentials, and to a client that is a second channel, which
// answers 401. A name is no safer: unless a setting says otherwise, it means the channel of that name on the default
// host, which is the public one in place of a mirror, and a stranger's in place of a private one. So a channel that the
// settings list is left to them, and any other is spelt the way that leads to the same place.
#include "env/settings/channel_settings.h"

#include <algorithm>

#include "base/lists.h"
#include "base/path.h"
#include "base/secrets.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "env/places/locations.h"
#include "env/settings/channel.h"

namespace rpathfix::env {
namespace {

/// A client reads the settings of its own installation, which need not be the one that holds the environment.
std::vector<std::string> prefixes_read_by(Client client, const Environment& environment, const Variables& variables) {
  std::string root = client == Client::micromamba
                         ? expand_path(value_of(variables, "MAMBA_ROOT_PREFIX"), variables)
                         : std::string(path::parent(path::parent(value_of(variables, "CONDA_EXE"))));
  if (root.empty() && client == environment.client()) root = root_of(environment.prefix());
  return {environment.prefix(), root};
}

/// With its variables filled in. One that is not set is most likely a password, which does not count here.
std::string filled_in(const std::string& setting, const Variables& variables) {
  std::string filled = expand_path(setting, variables);
  return filled.empty() ? setting : filled;
}

bool is_bare_name(const std::string& channel) { return !is_url(channel) && !path::is_absolute(channel); }

}  // namespace

ChannelSettings::ChannelSettings(const Environment& environment, const Variables& variables, Client client)
    : variables_(variables),
      client_(client),
      condarc_(environment.disk(), variables, prefixes_read_by(client, environment, variables),
               client == Client::conda ? Condarc::Files::of_conda : Condarc::Files::all) {}

std::vector<std::string> ChannelSettings::values(std::string_view key, std::string_view variable) const {
  std::vector<std::string> found = folders_in_variable(variables_, variable, ',');
  for (const Condarc::Value& value : condarc_.values(key)) found.push_back(filled_in(value.text, variables_));
  return found;
}

std::vector<ChannelSettings::Listed> ChannelSettings::listed() const {
  std::vector<Listed> all;
  const std::string variable = value_of(variables_, "CONDA_CHANNELS");
  for (const std::string_view entry : text::split(variable, ',')) {
    if (!entry.empty()) all.push_back({std::string(text::trim(entry)), all.empty()});
  }
  std::string file;
  for (Condarc::Value& value : condarc_.values("channels")) {
    all.push_back({std::move(value.text), value.file != file});
    file = value.file;
  }
  return all;
}

std::vector<std::string> ChannelSettings::meanings_of(const std::string& name) const {
  std::vector<std::string> meanings = condarc_.entries("custom_multichannels", name);
  if (client_ != Client::conda) append(meanings, condarc_.entries("mirrored_channels", name));
  for (const std::string& server : condarc_.entries("custom_channels", name.substr(0, name.find('/'))))
    meanings.push_back(path::join(server, name));
  for (std::string& meaning : meanings) meaning = filled_in(meaning, variables_);
  if (name == "defaults") {
    append(meanings, values("default_channels", "CONDA_DEFAULT_CHANNELS"));
  } else if (meanings.empty()) {
    for (const std::string& alias : values("channel_alias", "CONDA_CHANNEL_ALIAS"))
      meanings.push_back(path::join(alias, name));
  }
  meanings.push_back(name);
  for (std::string& meaning : meanings) meaning = Channel::parse(meaning).argument;
  return meanings;
}

bool ChannelSettings::stands_for(const std::string& entry, const std::string& channel) const {
  const Channel parsed = Channel::parse(filled_in(entry, variables_));
  if (parsed.argument.empty()) return false;
  if (parsed.argument == channel) return true;
  if (is_bare_name(parsed.argument))
    return is_one_of(channel, meanings_of(parsed.argument)) || name_for(channel) == parsed.argument;
  if (!is_bare_name(channel)) return false;
  // A package from a public channel is also in its mirror, and old records name a private channel without its server.
  return is_same_channel(parsed.name, Channel::parse(channel).name);
}

std::string ChannelSettings::name_for(const std::string& channel) const {
  if (is_bare_name(channel)) return channel;
  if (const std::string name = Channel::parse(channel).name; !is_url(name) && !channel.starts_with("file:")) {
    // It is on the default host, or a mirror.
    const std::string short_name = name.starts_with("pkgs/") ? "defaults" : name;
    const std::vector<std::string> meanings = meanings_of(short_name);
    if (is_one_of(channel, meanings) || (meanings.size() == 1 && is_on_default_host(channel))) return short_name;
  }
  for (std::size_t slash = channel.find('/', channel.find("://") + 3); slash != std::string::npos;
       slash = channel.find('/', slash + 1)) {
    if (std::string name = channel.substr(slash + 1); is_one_of(channel, meanings_of(name))) return name;
  }
  return {};
}

std::string ChannelSettings::option_for(const std::string& channel, bool must_lead) const {
  const std::vector<Listed> all = listed();
  const auto is_it = [&](const Listed& entry) { return stands_for(entry.text, channel); };
  const auto entry = std::ranges::find_if(all, is_it);
  if (entry == all.end()) {
    // A name brings the credentials that the settings have for its server.
    const std::string name = name_for(channel);
    return name.empty() || is_on_default_host(channel) ? channel : name;
  }
  const bool leads = std::ranges::all_of(all, [&](const Listed& other) { return !other.is_first || is_it(other); });
  // Under strict priority, an earlier channel hides every build of a name that it has.
  const bool is_strict = is_one_of("strict", values("channel_priority", "CONDA_CHANNEL_PRIORITY"));
  const bool may_be_shown = hide_secrets(entry->text) == entry->text && !text::contains(entry->text, "$");
  return !leads && (must_lead || is_strict) && may_be_shown ? entry->text : "";
}

std::string ChannelSettings::spelling_of(const std::string& channel) const {
  const std::vector<Listed> all = listed();
  const auto entry = std::ranges::find_if(all, [&](const Listed& one) { return stands_for(one.text, channel); });
  const std::string place = entry == all.end() || !is_bare_name(channel)
                                ? channel
                                : Channel::parse(filled_in(entry->text, variables_)).argument;
  const std::string name = name_for(place);
  return name.empty() ? place : name;
}

std::vector<std::string> ChannelSettings::pins() const {
  std::vector<std::string> pins = folders_in_variable(variables_, "CONDA_PINNED_PACKAGES", '&');
  for (Condarc::Value& value : condarc_.values("pinned_packages")) pins.push_back(std::move(value.text));
  return pins;
}

std::string ChannelSettings::subdir() const {
  std::vector<std::string> chosen = values("subdir", "CONDA_SUBDIR");
  if (client_ != Client::conda) append(chosen, values("platform", "MAMBA_PLATFORM"));
  return chosen.empty() ? "" : chosen.front();
}

}  // namespace rpathfix::env
