#include "env/settings/channel.h"

#include <algorithm>
#include <vector>

#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"

namespace rpathfix::env {
namespace {

bool is_subdir(std::string_view name) {
  const std::size_t hyphen = name.find('-');
  return name == "noarch" ||
         (hyphen != std::string_view::npos && is_one_of(name.substr(0, hyphen), {"osx", "linux", "win"}) &&
          is_one_of(name.substr(hyphen + 1), {"32", "64", "arm64", "aarch64", "ppc64le", "s390x"}));
}

/// The name of a public channel that the path ends in, since a mirror puts folders of its own before it; or "".
std::string public_name(const std::vector<std::string_view>& names) {
  if (names.empty()) return {};
  if (names.size() >= 2 && names[names.size() - 2] == "pkgs") {
    if (is_one_of(names.back(), {"main", "r", "free"})) return path::join("pkgs", names.back());
  }
  if (names.back() == "defaults") return "pkgs/main";
  return is_one_of(names.back(), {"conda-forge", "bioconda"}) ? std::string(names.back()) : std::string();
}

/// The channel "anaconda" has the same builds.
bool is_part_of_defaults(std::string_view name) {
  return name.starts_with("pkgs/") || is_one_of(name, {"defaults", "main", "anaconda"});
}

}  // namespace

Channel Channel::parse(std::string_view text) {
  if (text == "<unknown>") return {};
  std::string origin = path::is_absolute(text) ? "file://" : "";
  if (const std::size_t scheme = text.find("://"); scheme != std::string_view::npos) {
    origin = text.substr(0, scheme + 3);
    text.remove_prefix(scheme + 3);
  } else if (origin.empty() && text::contains(text, "@")) {
    origin = "https://";
  }
  const bool local = origin == "file://";
  if (!origin.empty()) {
    if (!local) text.remove_prefix(text.rfind('@') + 1);
    const std::string_view host = text.substr(0, text.find_first_of("/?"));
    origin += host;
    text.remove_prefix(host.size());
  }
  std::vector<std::string_view> names = path::components(text.substr(0, text.find('?')));
  Channel channel;
  if (!names.empty() && is_subdir(names.back())) {
    channel.subdir = names.back();
    names.pop_back();
  }
  const auto announces_token = [](std::string_view word) { return is_one_of(word, {"t", "token"}); };
  if (const auto token = std::ranges::find_if(names, announces_token); !local && names.end() - token >= 2) {
    names.erase(token, token + 2);
  }

  const std::string rest = text::join(names, "/");
  const bool goes_by_name = origin.empty() || is_on_default_host(origin);
  channel.argument = origin.empty() || rest.empty() ? origin + rest : origin + "/" + rest;
  channel.name = local ? std::string(path::leaf(channel.argument)) : public_name(names);
  if (channel.name.empty()) {
    channel.name = goes_by_name && !rest.empty() ? rest : channel.argument;
  } else if (goes_by_name) {
    channel.argument = channel.name.starts_with("pkgs/") ? "defaults" : channel.name;
  }
  return channel;
}

bool is_url(std::string_view channel) { return text::contains(channel, "://"); }

bool is_on_default_host(std::string_view channel) {
  const std::vector<std::string_view> names = path::components(channel);
  if (!is_url(channel) || names.size() < 2) return false;
  const std::vector<std::string_view> labels = text::split(names[1], '.');
  return labels.size() >= 2 && is_one_of(labels[labels.size() - 2], {"anaconda", "continuum"}) &&
         is_one_of(labels.back(), {"org", "com", "io"});
}

bool is_same_channel(std::string_view a, std::string_view b) {
  // Where a setting gives a URL a name, the history has that name and a record has the URL.
  if (is_url(a) != is_url(b)) return path::before_tail(is_url(a) ? a : b, is_url(a) ? b : a).has_value();
  return a == b || (is_part_of_defaults(a) && is_part_of_defaults(b));
}

bool is_base_channel(std::string_view name) { return name == "conda-forge" || is_part_of_defaults(name); }

}  // namespace rpathfix::env
