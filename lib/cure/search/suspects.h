#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cure/cure.h"
#include "cure/difference.h"

namespace rpathfix::cure {

/// A package whose change might end a failure.
struct Suspect {
  enum class Move : std::uint8_t {
    provide,    ///< Another build should have what `other` asks for.
    ask_anew,   ///< Another build should ask for what `other` has.
    reinstall,  ///< With all of `along`.
    remove,
  };
  std::string name;
  Move move = Move::provide;
  double doubt = 0;  ///< Zero for the likeliest, and about one for each step down.
  std::string other = {};
  Words along = {};
  std::string series = {};  ///< If set, no version of another series will do.
};

/// Whether a change of packages could end such a finding, which a variable, a mode or a move does not cause.
bool is_about_packages(const diagnose::Finding& finding);

/// Each name and move once. `env` is the one that was diagnosed.
std::vector<Suspect> suspects_for(const scan::ActivatedEnv& env, const Failure& failure);

}  // namespace rpathfix::cure
