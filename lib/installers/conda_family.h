#pragma once

#include "installers/spelling.h"

namespace rpathfix::installers {

/// Where conda, mamba and micromamba differ, in the version that would be run.
struct Dialect {
  std::string program;
  Words change_options = {};       ///< For every command that changes an environment.
  Words solve_options = {};        ///< For every command that solves.
  Words install_options = {};      ///< For an install that may change other packages too.
  Words any_channel_options = {};  ///< With which it heeds the subdir of a spec such as "*/osx-64::zlib".
  bool takes_url_in_spec = true;   ///< Otherwise it keeps the last name, and looks for that on the default host.
  bool exports_urls = true;        ///< Likewise, for the channels of an exported environment.
  bool install_takes_platform = false;
  bool create_takes_platform = true;
  bool reinstalls_from_cache = false;  ///< With nothing there, it removes the package and then fails.
  /// What is given a removal, an export, or a spec that is bound to a place.
  std::string careful_program = program;
};

void spell_in(const Dialect& dialect, const Site& site, const Action& action, Spelling& spelling);

}  // namespace rpathfix::installers
