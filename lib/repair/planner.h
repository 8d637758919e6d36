#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "diagnose/diagnosis.h"
#include "repair/verifier.h"

namespace rpathfix::repair {

/// The same in every round for one failure of a finding, or for one of its files.
std::string key_of(const diagnose::Finding& finding, const scan::Fault& fault);
std::string key_of(const diagnose::Finding& finding, const std::string& path);

using Keys = std::set<std::string>;

/// What tells that a finding, or a part of it, is still there in a later diagnosis.
Keys keys_of(const diagnose::Finding& finding);

/// Each root once. An edit goes into every slice, so a universal program is guarded as each of its architectures.
std::vector<scan::Root> as_each_architecture(const scan::Machine& machine, const std::vector<scan::Root>& roots);

/// Why a failure was left as it is.
struct Refusal {
  std::string reason;             ///< A clause.
  std::string without_room = {};  ///< A file whose header has no room for the edit that it needs.
  std::string harmed = {};        ///< A program or module of another environment that a repair would harm.
};

/// Repairs one environment in memory, a round at a time, since a repair can uncover another fault.
class Planner {
 public:
  /// All that is to be done to one path.
  struct File {
    Rendered rendered;
    bool existed = false;  ///< As the diagnosis that first asked for it saw the disk.
  };

  /// With `dependants`, which must outlive this, it proves: it guards those, and every root of the environment
  /// whatever the scope. Without, it forecasts, and guards only the diagnosis's own roots.
  explicit Planner(diagnose::Diagnosis diagnosis, DependantEnvs* dependants = nullptr);

  /// Leaves alone the failures that there are now, but for these. Call it before repair().
  void keep_to(const Keys& chosen);

  /// Goes on until no repair is left. An unsafe one is made only when no safe one is. False if it made none.
  bool repair(bool unsafe);
  /// Goes on from a view that has its changes so far, and those to other environments.
  void move_to(const std::shared_ptr<const fs::FileView>& view);

  /// Of the same scope, with the changes so far.
  const diagnose::Diagnosis& remaining() const { return remaining_; }
  const std::map<std::string, File>& files() const { return files_; }
  /// By key_of(): why the repair of a failure was unsafe, and why it had none when that was last tried.
  const std::multimap<std::string, std::string>& risks() const { return risks_; }
  const std::map<std::string, Refusal>& refusals() const { return refusals_; }
  /// The paths of the environment's own roots that were guarded, and the prefixes of the dependants.
  const std::set<std::string>& guarded_roots() const { return guarded_roots_; }
  const std::set<std::string>& guarded_dependants() const { return guarded_dependants_; }

 private:
  /// False if nothing could be repaired.
  bool round(RemedyScope remedy_scope);
  void record_outcomes(const std::vector<Task>& tasks, const Verified& verified);
  Guarded guarded();

  diagnose::Diagnosis remaining_;
  DependantEnvs* dependants_;
  Keys left_alone_;
  std::size_t rounds_ = 0;
  std::map<std::string, File> files_;
  std::multimap<std::string, std::string> risks_;
  std::map<std::string, Refusal> refusals_;
  std::set<std::string> guarded_roots_;
  std::set<std::string> guarded_dependants_;
};

}  // namespace rpathfix::repair
