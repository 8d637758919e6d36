#include "installers/conda_family.h"

namespace rpathfix::installers {

void spell_conda(const Site& site, const Action& action, Spelling& spelling) {
  // mamba has no such command, and unsets nothing that conda has set.
  const auto* variable = std::get_if<UnsetVariable>(&action);
  if (variable != nullptr && variable->is_condas && (site.client() == Client::conda || site.client() == Client::mamba))
    spelling.run({"conda", "env", "config", "vars", "unset", "-p", site.prefix(), variable->name});
  if (site.client() != Client::conda) return;

  const std::optional<Version> version = site.version_of("conda");
  const auto has = [&](std::uint32_t year, std::uint32_t month) {
    return !version || *version >= Version::of(year, month);
  };
  Dialect dialect{.program = "conda",
                  .takes_url_in_spec = version && has(26, 7) && site.damage() == ClientDamage::none,
                  .create_takes_platform = has(24, 3)};
  // Before 22.11 there was only the classic solver, and no such option.
  if (has(22, 11))
    (site.damage() == ClientDamage::solver ? dialect.solve_options : dialect.any_channel_options) = {"--solver",
                                                                                                     "classic"};
  if (site.is_here() && site.environment().frozen() && has(25, 5)) dialect.change_options = {"--override-frozen"};
  spell_in(dialect, site, action, spelling);
}

}  // namespace rpathfix::installers
