#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/variables.h"
#include "env/environment.h"
#include "env/settings/condarc.h"

namespace rpathfix::env {

/// Where one client looks for packages when it is given no option. A channel is given as Channel::argument has it.
class ChannelSettings {
 public:
  /// The environment and the variables must outlive this.
  ChannelSettings(const Environment& environment, const Variables& variables, Client client);

  /// What -c must be given for the client to look in a channel, or "" if it does so already. With `must_lead`, the
  /// channel should also come before the others.
  std::string option_for(const std::string& channel, bool must_lead) const;

  /// What stands for a channel before the :: of a spec: its name if that leads there, and otherwise a URL.
  std::string spelling_of(const std::string& channel) const;

  /// The subdir that a variable or a setting chooses, or "".
  std::string subdir() const;

  /// The specs of `pinned_packages`.
  std::vector<std::string> pins() const;

 private:
  struct Listed {
    std::string text;  ///< As written.
    bool is_first = false;
  };

  std::vector<std::string> values(std::string_view key, std::string_view variable) const;
  std::vector<Listed> listed() const;
  /// Whether an entry of `channels` is that channel, or a mirror that the user has put in its place.
  bool stands_for(const std::string& entry, const std::string& channel) const;
  /// A name that the client takes to mean this channel, or "".
  std::string name_for(const std::string& channel) const;
  /// The channels that a name leads to.
  std::vector<std::string> meanings_of(const std::string& name) const;

  const Variables& variables_;
  Client client_;
  Condarc condarc_;
};

}  // namespace rpathfix::env
