#include "installers/site.h"

#include "base/path.h"
#include "env/places/installation.h"
#include "env/places/locations.h"

namespace rpathfix::installers {

Site::Site(const env::Environment& environment, const Variables& variables, ClientDamage damage)
    : environment_(environment),
      variables_(&variables),
      prefix_(environment.prefix()),
      damage_(damage),
      own_client_(environment.client()) {}

Site::Site(const env::Environment& environment, std::string prefix, Client client, ClientDamage damage)
    : environment_(environment), prefix_(std::move(prefix)), damage_(damage), own_client_(client) {}

Client Site::client_to_run() const {
  if (damage_ == ClientDamage::none || (own_client_ != Client::conda && own_client_ != Client::mamba))
    return own_client_;
  const bool has_conda = own_client_ == Client::conda || has(path::join(env::root_of(prefix_), "bin/conda"));
  return damage_ == ClientDamage::solver && has_conda ? Client::conda : Client::micromamba;
}

std::optional<Version> Site::version_of(std::string_view program) const {
  if (!is_here()) return std::nullopt;
  return versions_.get(std::string(program), [&] { return env::client_version(environment_, *variables_, program); });
}

const env::ChannelSettings* Site::settings() const {
  return is_here() ? &settings_.get([&] { return env::ChannelSettings(environment_, *variables_, client_); }) : nullptr;
}

}  // namespace rpathfix::installers
