#pragma once

#include <string>
#include <vector>

#include "cure/cure.h"
#include "cure/package_simulator.h"
#include "cure/resolver.h"
#include "repair/fixability.h"

namespace rpathfix::cure {

using Specs = std::vector<Spec>;

/// The one gate for the cures of one cause. All that it is given must outlive it.
class Proof {
 public:
  Proof(PackageSimulator& simulator, const std::vector<diagnose::Finding>& findings, const Options& options,
        bool simulates_reinstall);
  /// For a text alone, against which nothing can be tried.
  Proof(const installers::Site& site, const scan::Machine& machine) : machine_(machine), home_(&site), target_(&site) {}

  /// Takes a cure unless it would change nothing, would do harm, fails in simulation, or has no command.
  bool offer(Cure cure);
  /// Takes the edits that repair's verifier has passed for these findings, if there are any.
  void offer_proved_edits();

  /// Whether a command is there that the records or a simulation speak for. An edit is none: an install undoes it.
  bool has_sound_cure() const;
  /// Whether nothing was taken, and nothing refuted.
  bool is_empty() const { return cures_.empty() && refusal_.empty(); }

  /// Whether a command was ruled out.
  bool has_refused() const { return !refusal_.empty(); }

  /// The best three, among them `rpathfix fix` if it can help.
  Cures finished(const repair::Fixability& fixability) &&;

  /// False for a text alone. Only site() may then be asked for.
  bool has_disk() const { return simulator_ != nullptr; }
  /// Where conda packages go. Null if there is no such place.
  const installers::Site* site() const { return target_; }

  PackageSimulator& simulator() const { return *simulator_; }
  const scan::ActivatedEnv& env() const { return simulator_->env(); }
  const std::vector<diagnose::Finding>& findings() const { return *findings_; }
  const std::string& subdir() const { return subdir_; }
  /// The installed packages that would lose a library to these specs, or whose requirements forbid them.
  Words packages_in_the_way(const Specs& specs) const;

 private:
  const diagnose::Finding& chief() const { return findings_->front(); }
  const env::Environment& target() const { return target_->environment(); }

  bool try_install(Cure& cure);
  bool try_reinstall(Cure& cure);
  Resolution resolved(const Specs& specs) const;
  Effect effect_of(const Resolution& resolution) const;
  /// The files that load the provider's library today, and would lose it with the provider.
  Words files_losing_library(const Specs& specs) const;
  void prepare_for(const Resolution& resolution, Cure& cure) const;
  bool refuse(const Specs& specs, const std::string& reason);

  installers::RunFix run_fix() const;
  void spell(Cure& cure) const;
  bool take(Cure cure);
  void add_repair(const repair::Fixability& fixability);
  bool can_be_searched() const;
  void add_guarded_run();

  const scan::Machine& machine_;
  PackageSimulator* simulator_ = nullptr;
  const std::vector<diagnose::Finding>* findings_ = nullptr;
  const Options* options_ = nullptr;
  const installers::Site* home_;  ///< It holds the file at fault.
  const installers::Site* target_;
  std::string subdir_;
  bool simulates_reinstall_ = true;
  Ids requests_;
  std::vector<Cure> cures_;
  std::string refusal_;  ///< Why the first command that was ruled out is of no use.
};

}  // namespace rpathfix::cure
