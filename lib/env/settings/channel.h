#pragma once

#include <string>
#include <string_view>

namespace rpathfix::env {

/// A channel, however its client spelt it: a name or a URL, with or without a subdir, a token and a password.
struct Channel {
  /// "conda-forge" or "pkgs/main", also for a mirror. A private server's channel has no name but its URL.
  std::string name;
  /// Where it is: the name of a well-known channel on its own host, and otherwise the URL without its secrets.
  std::string argument;
  std::string subdir;

  static Channel parse(std::string_view text);
};

bool is_url(std::string_view channel);

/// Whether a URL is on one of Anaconda's own servers, where a client looks for a channel that is given by its name.
bool is_on_default_host(std::string_view channel);

/// For names. "pkgs/main", "pkgs/r" and the like are parts of the one channel "defaults".
bool is_same_channel(std::string_view a, std::string_view b);

/// conda-forge and defaults carry the general libraries. Any other channel only adds packages to one of them.
bool is_base_channel(std::string_view name);

}  // namespace rpathfix::env
