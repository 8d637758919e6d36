#include "installers/wheels.h"

namespace rpathfix::installers {

void spell_pip(const Site& site, const Action& action, Spelling& spelling) {
  spell_wheels(
      {.installer = env::Installer::pip,
       .command = [](const std::string& verb, const std::string& python) { return Words{python, "-m", "pip", verb}; },
       .to_reinstall = {"--force-reinstall", "--no-deps", "--no-cache-dir"},
       .to_make_venv = [](const std::string& python) { return Words{python, "-m", "venv"}; }},
      site, action, spelling);
  // The name of an import is often not that of its package, and may be a stranger's.
  if (const RebuildFile* file = rebuilding_by(env::OtherInstaller::Kind::pip, action)) {
    spelling.by_hand.push_back("install the package that has " + file->by.name +
                               " again, with `pip install --upgrade --force-reinstall --no-cache-dir`");
  }
}

}  // namespace rpathfix::installers
