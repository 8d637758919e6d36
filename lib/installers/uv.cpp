#include "installers/wheels.h"

namespace rpathfix::installers {

void spell_uv(const Site& site, const Action& action, Spelling& spelling) {
  spell_wheels({.installer = env::Installer::uv,
                .command = [](const std::string& verb,
                              const std::string& python) { return Words{"uv", "pip", verb, "-p", python}; },
                .to_reinstall = {"--reinstall", "--no-deps", "--no-cache"},
                .to_make_venv = [](const std::string& /*python*/) { return Words{"uv", "venv", "--seed"}; }},
               site, action, spelling);
}

}  // namespace rpathfix::installers
