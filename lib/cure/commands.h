#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/memo.h"
#include "base/variables.h"
#include "base/version.h"
#include "cure/client_damage.h"
#include "cure/cure.h"
#include "env/environment.h"
#include "env/records/direct_url.h"
#include "env/settings/channel_settings.h"

namespace rpathfix::cure {

using env::Client;
using env::Environment;
using env::Installer;
using env::Package;

/// The commands of one environment's client, which name it by its prefix. Each call gives the steps to run in order, or
/// none when the client has no way to do it. No step needs a shell.
class Commands {
 public:
  using Packages = std::vector<const Package*>;

  /// The environment and the user's variables must outlive this.
  Commands(const Environment& environment, const Variables& variables, ClientDamage client_damage = ClientDamage::none);

  /// The program that the commands for conda packages run: "conda", "micromamba", "pixi"; in a venv "pip" or "uv".
  std::string program() const;

  /// What goes before a spec to take it from one channel, and perhaps one subdir: "conda-forge/osx-64::". It is "" if
  /// the client would look elsewhere for it.
  std::string qualifier_for(const std::string& channel, const std::string& subdir = {}) const;

  /// Whether a package of this subdir is found only if the client is told the subdir. `replaced` is that of the build
  /// that is installed, or "".
  bool must_be_told(const std::string& subdir, const std::string& replaced) const;

  /// Puts back the files of exactly these installed packages, conda's and wheels alike. `is_cached` says that the
  /// client has every conda package among them, extracted and sound.
  Steps reinstall(const Packages& packages, bool is_cached) const;

  /// Compiles these wheels again from their sources.
  Steps rebuild(const Packages& wheels) const;

  /// Installs conda specs such as "libffi=3.3".
  Steps install(const Request& request) const;

  /// Moves installed packages, conda's and wheels alike, to their newest versions.
  Steps update(const Packages& packages) const;

  Steps uninstall_wheel(const Package& wheel) const;

  /// These change the packages that they name and no other, whether or not the result is consistent. The first two take
  /// exact specs, and look for them where `request` does.
  Steps install_only(const Words& specs, const Request& request) const;
  Steps reinstall_only(const Words& specs, const Request& request) const;
  Steps remove_only(const Words& names) const;

  /// Makes a new environment with the same packages beside this one, which is left as it is; for another subdir if one
  /// is given. pixi rebuilds its own from the lock file.
  Steps recreate(std::string_view subdir = {}) const;

  /// Whether the client gives up when the environment's python is gone or cannot be executed.
  bool needs_python() const;

  /// The request that reinstall() makes of a conda client.
  Request request_to_reinstall(const Packages& packages) const;

 private:
  /// The client to run, which is another than the environment's if that is broken.
  Client client() const;
  bool is_libmamba() const { return client() == Client::mamba || client() == Client::micromamba; }
  /// Whether that client is known to be older than a release.
  bool is_before(Version release) const;
  bool may_be_mamba_1() const;
  Words solver_options() const;
  /// A command of conda, mamba or micromamba that changes the environment.
  Words conda(const std::string& verb, Words arguments) const;
  /// `conda install`, with the channels and the subdir of a request.
  Words conda_install(const Request& request, Words arguments) const;
  Words pixi(const std::string& verb, Words arguments) const;
  Words pip(Installer installer, const std::string& verb, Words arguments) const;
  Steps reinstall_conda(const Packages& packages, bool is_cached) const;
  /// `pip install` for each installer and source. `from_index` spells the packages that an index has.
  Steps pip_install(const Packages& wheels, const std::function<Words(Installer)>& options,
                    const std::function<Words(const Packages&)>& from_index, Words env::DirectUrl::* from_source) const;
  Steps recreate_venv(const env::Venv& venv) const;

  const env::ChannelSettings& settings() const;

  const Environment& environment_;
  const Variables& variables_;
  ClientDamage client_damage_;
  Lazy<env::ChannelSettings> settings_;
};

/// The steps that follow it must link python again.
Words stand_in_for_python(const std::string& prefix);

/// For a person to run. They delete nothing.
Steps steps_of(const Preparation& preparation, const Environment& environment);

/// Whether the last step has conda, mamba or micromamba change the environment at `prefix`, and those before it only
/// prepare for it.
bool is_transaction(const Steps& steps, const std::string& prefix);

}  // namespace rpathfix::cure
