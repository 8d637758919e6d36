#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/variables.h"
#include "env/environment.h"

namespace rpathfix::env {

/// One place that gives a variable a value.
struct Setting {
  enum class Origin : std::uint8_t {
    package,  ///< etc/conda/env_vars.d
    state,    ///< conda-meta/state, written by `conda env config vars set`
    script,   ///< etc/conda/activate.d, or a venv's bin/activate
    profile,  ///< A shell's start-up file
  };

  std::string name;
  std::string value;
  Origin origin = Origin::script;
  std::string file;
  std::size_t line = 0;  ///< From 1, in a script or a profile.
  /// False when the line may not run or its value needs a shell. Such a setting is a lead, and is never applied.
  bool certain = true;
};

/// What activating `environment` sets, in order, starting from `variables`. Scripts are read as text and never run.
std::vector<Setting> activation_settings(const Environment& environment, const Variables& variables);

/// `variables` with the certain settings applied.
Variables activated(Variables variables, const std::vector<Setting>& settings);

/// The lines of the zsh, bash and fish start-up files in HOME that set the variable `name`.
std::vector<Setting> profile_settings(const fs::Disk& disk, const Variables& variables, std::string_view name);

}  // namespace rpathfix::env
