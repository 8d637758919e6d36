#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include "repair/comparison.h"
#include "repair/draft.h"
#include "scan/simulator.h"

namespace rpathfix::repair {

/// A guarded root. Its environment is a position in a list of settings, where the one under repair comes first.
struct GuardedRoot {
  const scan::Root* root = nullptr;
  std::size_t environment = 0;

  bool is_dependant() const { return environment > 0; }
  /// A dependant's search that failed before is not this repair's to serve well.
  bool objects_to(const Comparison& comparison) const {
    return comparison.harmed || (comparison.wrongly_served && !is_dependant());
  }
};

/// One root's process, ready to be compared.
struct Run {
  dyld::Process process;
  IndexedTrace indexed{process.trace()};
};

/// Runs guarded roots on one machine, which must outlive it. Threads may share it.
class Runner {
 public:
  Runner(const scan::Machine& machine, const std::vector<dyld::Settings>& settings);

  bool host_is_dead(const GuardedRoot& guarded) const;
  Run run(const GuardedRoot& guarded) const;

 private:
  std::deque<scan::Simulator> simulators_;
};

/// A draft, laid over the environment. Both must outlive it. Threads may share it.
class Trial {
 public:
  Trial(const scan::ActivatedEnv& original, const Draft& draft, const std::vector<dyld::Settings>& settings);

  const scan::ActivatedEnvPtr& env() const { return env_; }
  Run run(const GuardedRoot& guarded) const { return runner_.run(guarded); }
  Comparison against(const Run& before, const Run& after) const;

  /// Null for a path that the draft leaves alone.
  const Rendered* written(const std::string& path) const;
  /// The remedies that wrote a file or link which the process touches; failing that, all of them. Ascending.
  std::vector<std::size_t> involved_in(const dyld::Trace& trace) const;

 private:
  const scan::ActivatedEnv& original_;
  const Draft& draft_;
  scan::ActivatedEnvPtr env_;
  Runner runner_;
};

}  // namespace rpathfix::repair
