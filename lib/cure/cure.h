#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "installers/spelling.h"

namespace rpathfix::cure {

using env::Package;
using installers::ClientDamage;
using installers::Spec;
using installers::Words;

/// How well a cure is known to work. docs/cures.md has the conditions.
enum class Basis : std::uint8_t { simulated, recorded, likely };

/// One way out of a finding.
struct Cure {
  enum class Kind : std::uint8_t {
    other,
    going_back,     ///< To what the history says was there before.
    going_forward,  ///< To a newer version than is installed.
    last_resort,
    repair,  ///< `rpathfix fix`, here or on the Mac that a text came from.
  };
  std::string purpose;               ///< Such as "reinstall libffi".
  installers::Actions actions = {};  ///< None when it takes a person's hand.
  /// What its source knows, until the proof knows better. A source gives `simulated` to say that nothing else speaks
  /// for it, so that it is wanted only if it passes.
  Basis basis = Basis::likely;
  Kind kind = Kind::other;

  // The proof sets these.
  installers::Spelling spelling = {};
  bool leaves_errors = false;  ///< It ends the finding, and what that breaks then fails for another cause.
  ClientDamage client_damage = ClientDamage::none;

  /// Its first action of that type, or null.
  template <typename Action>
  const Action* find() const {
    for (const installers::Action& action : actions) {
      if (const auto* found = std::get_if<Action>(&action)) return found;
    }
    return nullptr;
  }
};

struct Cures {
  std::vector<Cure> ways;            ///< Alternatives, the best first.
  std::vector<std::string> remarks;  ///< Sentences on why they are as they are.
};

}  // namespace rpathfix::cure
