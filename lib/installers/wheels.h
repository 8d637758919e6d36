#pragma once

#include "installers/spelling.h"

namespace rpathfix::installers {

/// Where pip and uv differ.
struct WheelDialect {
  env::Installer installer;
  Words (*command)(const std::string& verb, const std::string& python);
  Words to_reinstall;  ///< The cache may hold the very wheel that is at fault.
  Words (*to_make_venv)(const std::string& base_python);
};

void spell_wheels(const WheelDialect& dialect, const Site& site, const Action& action, Spelling& spelling);

}  // namespace rpathfix::installers
