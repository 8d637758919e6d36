#include "env/records/requirements.h"
#include "installers/conda_family.h"

namespace rpathfix::installers {
namespace {

bool is_libmamba(const Site& site) { return site.client() == Client::mamba || site.client() == Client::micromamba; }

}  // namespace

void spell_mamba(const Site& site, const Action& action, Spelling& spelling) {
  if (!is_libmamba(site)) return;
  const bool is_micromamba = site.client() == Client::micromamba;
  Dialect dialect{.program = is_micromamba ? "micromamba" : "mamba",
                  .exports_urls = !is_micromamba,  // Version 2 does, but no record tells a micromamba's version.
                  .install_takes_platform = is_micromamba,
                  .reinstalls_from_cache = true};
  const std::optional<Version> version = is_micromamba ? std::nullopt : site.version_of("mamba");
  const bool is_mamba_1 = version && *version < Version::of(2);
  // libmamba would settle a conflict by removing what the user installed. mamba 1 takes conda's options alone.
  if (!is_mamba_1) dialect.install_options = {"--no-allow-uninstall"};
  // micromamba 1 then moves no package back either, unless it is told that it may.
  if (is_micromamba) dialect.install_options.emplace_back("--allow-downgrade");
  // mamba 1 is a part of conda, and never comes without it. It ignores a spec's subdir. 1.4 fails to export, and it
  // ignores --force, so that it removes every dependant too.
  if (is_mamba_1 || (!is_micromamba && !version && site.version_of("conda"))) {
    dialect.takes_url_in_spec = dialect.create_takes_platform = false;
    dialect.careful_program = "conda";
  }
  spell_in(dialect, site, action, spelling);
}

bool needs_python(const Site& site) {
  // While pip is installed, every command of libmamba first runs python to list pip's packages. It gives up if python
  // cannot be executed, and carries on if python merely fails.
  return is_libmamba(site) && env::installed_package(site.environment(), "pip") != nullptr;
}

}  // namespace rpathfix::installers
