#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rpathfix::cure {

using Words = std::vector<std::string>;
using Steps = std::vector<Words>;

/// How well a cure is known to work. docs/cures.md has the conditions.
enum class Basis : std::uint8_t { simulated, recorded, likely };

/// How much of the client itself is broken.
enum class ClientDamage : std::uint8_t {
  none,
  solver,  ///< libmamba does not load, so conda needs its classic solver and mamba does not start.
  client,  ///< conda's own python does not work. micromamba, which needs no library, stands in.
};

/// What a conda client is asked for.
struct Request {
  Words specs = {};
  Words channels = {};      ///< Where they come from, as Channel::argument has it.
  std::string subdir = {};  ///< Only to override the user's setting of another.
  ClientDamage client_damage = ClientDamage::none;
};

/// What must be moved out of a client's way before it can work.
struct Preparation {
  Words damaged_folders = {};  ///< Extracted packages that it would link, damage and all.
  bool stands_in_for_python = false;

  bool empty() const { return damaged_folders.empty() && !stands_in_for_python; }
};

/// One way out of a finding.
struct Cure {
  std::string purpose;  ///< Such as "reinstall libffi".
  Steps steps = {};     ///< Commands to run in order. None when it takes a person's hand.
  Basis basis = Basis::likely;
  bool is_repair = false;        ///< The command is `rpathfix fix`.
  bool goes_back = false;        ///< To what the history says was there before.
  bool goes_forward = false;     ///< To a newer version than is installed.
  Preparation preparation = {};  ///< What the first steps do.
  Request request = {};          ///< What the last step asks a conda client for.
};

struct Cures {
  std::vector<Cure> ways;            ///< Alternatives, the best first.
  std::vector<std::string> remarks;  ///< Sentences on why they are as they are.
};

}  // namespace rpathfix::cure
