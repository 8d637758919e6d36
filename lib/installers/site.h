#pragma once

#include <cstdint>
#include <optional>

#include "base/memo.h"
#include "base/variables.h"
#include "base/version.h"
#include "env/environment.h"
#include "env/settings/channel_settings.h"

namespace rpathfix::installers {

using env::Client;

/// How much of conda is itself broken.
enum class ClientDamage : std::uint8_t {
  none,
  solver,  ///< libmamba does not load, so conda needs its classic solver and mamba does not start.
  client,  ///< conda's own python does not work. micromamba, which needs no library, stands in.
};

/// The environment that commands are for. It and the user's variables must outlive this.
class Site {
 public:
  Site(const env::Environment& environment, const Variables& variables, ClientDamage damage = ClientDamage::none);
  /// For a text from another Mac, of which this disk tells nothing. `prefix` is "" if the text does not give it whole.
  Site(const env::Environment& environment, std::string prefix, Client client, ClientDamage damage);

  bool is_here() const { return variables_ != nullptr; }
  const env::Environment& environment() const { return environment_; }
  const std::string& prefix() const { return prefix_; }
  /// The client to run, which is another than the environment's own if that is broken.
  Client client() const { return client_; }
  bool has_stand_in() const { return client_ != own_client_; }
  ClientDamage damage() const { return damage_; }

  /// These four give nothing unless the site is here.
  bool has(const std::string& path) const { return is_here() && environment_.disk().resolve(path); }
  bool has_variable(std::string_view name) const { return is_here() && variables_->contains(name); }
  std::optional<Version> version_of(std::string_view program) const;
  const env::ChannelSettings* settings() const;

 private:
  Client client_to_run() const;

  const env::Environment& environment_;
  const Variables* variables_ = nullptr;
  std::string prefix_;
  ClientDamage damage_;
  Client own_client_;
  Client client_ = client_to_run();
  Lazy<env::ChannelSettings> settings_;
  Memo<std::string, std::optional<Version>> versions_;
};

}  // namespace rpathfix::installers
