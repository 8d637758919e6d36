#pragma once

#include <string>
#include <vector>

#include "cure/commands.h"
#include "cure/package_simulator.h"
#include "cure/resolver.h"

namespace rpathfix::cure {

/// The cures that are gathered for the findings of one cause, each tested against the evidence as it is added.
class CureList {
 public:
  /// The findings have been investigated, and the chief one is first. They and `simulator` must outlive this.
  CureList(PackageSimulator& simulator, const std::vector<diagnose::Finding>& findings, Words repair_command);

  const scan::ActivatedEnv& env() const { return simulator_.env(); }
  const std::vector<diagnose::Finding>& findings() const { return findings_; }
  const diagnose::Finding& chief() const { return findings_.front(); }
  /// For the environment that holds the file at fault.
  const Commands& commands() const { return commands_; }
  /// For target(), which must be there.
  Commands target_commands() const { return {*target(), env().machine().variables(), client_damage_}; }
  /// Where conda packages go. Null if there is no such place, and then nothing can be installed.
  const Environment* target() const { return chief().packages.conda_home; }
  ClientDamage client_damage() const { return client_damage_; }
  const std::string& subdir() const { return subdir_; }
  const package::LocalPackages& local_packages() const { return simulator_.packages_for(*target()); }

  Resolution resolved(const std::vector<Wanted>& wanted) const;
  Effect effect_of(const Resolution& resolution) const;

  /// The installed packages that would lose a library to these specs, or whose requirements forbid them.
  std::vector<std::string> packages_in_the_way(const std::vector<Wanted>& wanted) const;

  /// Adds an install command, with `cure`'s purpose and basis, unless it would change nothing, would harm something, or
  /// fails in simulation. A basis of `simulated` means that it is wanted only if it passes. True if it was added.
  bool add_install(Cure cure, std::vector<Wanted> wanted);

  /// What must come before the client can carry out a resolution.
  Preparation preparation_for(const Resolution& resolution) const;

  /// False if only a pasted error shows the findings, so that `rpathfix fix` would do nothing for them.
  bool fix_meets_them() const { return simulator_.diagnosis().fix_arguments.has_value(); }
  /// `rpathfix edit`, for the same Mac.
  Words edit_command(Words arguments, const std::vector<std::string>& files) const;

  /// One with no steps is dropped, since the client has no command for it.
  void add(Cure cure);
  void add_by_hand(std::string what, Basis basis = Basis::likely);

  /// Whether a command is there that the records or a simulation speak for.
  bool has_sound_cure() const;

  Cures finished() &&;

 private:
  /// The files that load the provider's library today, and would lose it with the provider.
  std::vector<std::string> files_losing_library(const std::vector<Wanted>& wanted) const;
  bool python_can_start() const;
  void note_refusal(const std::vector<Wanted>& wanted, const std::string& reason);

  PackageSimulator& simulator_;
  const std::vector<diagnose::Finding>& findings_;
  Words repair_command_;
  ClientDamage client_damage_;
  Commands commands_;
  std::string subdir_;
  Ids requests_;
  std::vector<Cure> cures_;
  std::string refusal_;  ///< Why the first command that was ruled out is of no use.
};

}  // namespace rpathfix::cure
