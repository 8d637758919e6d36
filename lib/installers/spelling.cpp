// Every installer is shown every action, and spells the part that is its own: of three packages to reinstall, conda may
// take two and pip the third. One that has no command for its part says what to do by hand, or nothing.
#include "installers/spelling.h"

#include <array>

#include <fmt/format.h>

#include "base/escape.h"
#include "base/path.h"

namespace rpathfix::installers {

// Declared here and in no header, so that no other file can pick an installer.
using Speller = void(const Site&, const Action&, Spelling&);
Speller spell_conda, spell_mamba, spell_pixi, spell_pip, spell_uv, spell_brew, spell_port, spell_r, spell_gem,
    spell_npm, spell_julia, spell_pyenv, spell_macos, spell_rpathfix;

Spelling spell(const Site& site, const Actions& actions) {
  // conda's packages come before the wheels, which may be built against them.
  constexpr std::array spellers = {spell_conda, spell_mamba, spell_pixi,  spell_pip,     spell_uv,
                                   spell_brew,  spell_port,  spell_r,     spell_gem,     spell_npm,
                                   spell_julia, spell_pyenv, spell_macos, spell_rpathfix};
  Spelling spelling;
  bool is_prepared = true;
  for (const Action& action : actions) {
    const std::size_t before = spelling.steps.size();
    for (Speller* speller : spellers) speller(site, action, spelling);
    const bool prepares = std::holds_alternative<Prepare>(action);
    if (spelling.steps.size() == before && !prepares) return {.by_hand = spelling.by_hand};
    spelling.is_transaction &= is_prepared;
    is_prepared &= prepares;
  }
  return spelling;
}

Words into_file(const Words& command, const std::string& file) {
  return {"sh", "-c", escape::command(command) + " > " + escape::for_shell(file)};
}

bool is_plain_name(std::string_view name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@+._-";
  return !name.empty() && name.find_first_not_of(allowed) == std::string_view::npos && name.find_first_of("-.") != 0;
}

const RebuildFile* rebuilding_by(env::OtherInstaller::Kind installer, const Action& action) {
  const auto* file = std::get_if<RebuildFile>(&action);
  return file != nullptr && file->by.kind == installer ? file : nullptr;
}

void rebuild_with(Words command, std::string_view verb, const RebuildFile& file, Spelling& spelling) {
  const std::string& name = file.by.name;
  std::string purpose =
      fmt::format("{} {} again, against what is installed now", verb, name.empty() ? path::leaf(file.path) : name);
  if (is_plain_name(name)) return spelling.run(std::move(command) + Words{name}, std::move(purpose));
  spelling.by_hand.push_back(std::move(purpose));
}

}  // namespace rpathfix::installers
