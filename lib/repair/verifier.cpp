// All the tasks are tried at once, each with its first remedy, since one simulation of every root is what costs. A
// task whose remedy is refused moves on to its next, and the whole is tried again. What comes out is always a set of
// remedies that passed together.
#include "repair/verifier.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <set>

#include "base/parallel.h"
#include "repair/comparison.h"
#include "scan/simulator.h"

namespace rpathfix::repair {
namespace {

using scan::ActivatedEnv;
using scan::Root;
using scan::Simulator;
using TaskSet = std::set<std::size_t>;

/// A guarded root. Its environment is a position in a list of settings, where the one under repair comes first.
struct GuardedRoot {
  const Root* root = nullptr;
  std::size_t environment = 0;

  bool is_dependant() const { return environment > 0; }
};

/// One for each environment, on one machine.
std::deque<Simulator> simulators_on(const scan::Machine& machine, const std::vector<dyld::Settings>& settings) {
  std::deque<Simulator> simulators;
  for (const dyld::Settings& one : settings) simulators.emplace_back(machine, one);
  return simulators;
}

/// A dependant's search that failed before is not this repair's to serve well.
bool objects(const GuardedRoot& guarded, const Comparison& comparison) {
  return comparison.harmed || (comparison.wrongly_served && !guarded.is_dependant());
}

/// A draft, laid over the environment.
class Trial {
 public:
  Trial(const ActivatedEnv& original, const Draft& draft, const std::vector<dyld::Settings>& settings)
      : draft_(draft), env_(with_draft(original, draft)), simulators_(simulators_on(env_->machine(), settings)) {}

  const ActivatedEnv& env() const { return *env_; }
  const Draft& draft() const { return draft_; }
  dyld::Process run(const GuardedRoot& guarded) const { return simulators_[guarded.environment].run(*guarded.root); }

  /// Null for a path that the draft leaves alone.
  const Rendered* written(const std::string& path) const {
    const auto file = draft_.files.find(path);
    return file == draft_.files.end() ? nullptr : &file->second;
  }

  Comparison against(const dyld::Trace& before, const dyld::Trace& after) const {
    const auto is_replaced = [&](const std::string& path) {
      return written(path) != nullptr && written(path)->kind != Step::Kind::edit;
    };
    // A quick check would never come back to a signature, so there it must at least be as its package left it.
    const auto can_wait = [&](const dyld::Attempt& refusal) {
      if (refusal.outcome != dyld::Outcome::bad_signature) return dyld::is_cured_by_edit(refusal.outcome);
      return env_->settings().check_signatures || env_->owner_with_matching_hash(refusal.file) != nullptr;
    };
    return compare(before, after, {is_replaced, can_wait});
  }

 private:
  const Draft& draft_;
  scan::ActivatedEnvPtr env_;
  std::deque<Simulator> simulators_;
};

/// What the roots say about a draft.
struct Verdicts {
  TaskSet refused;
  std::set<std::string> mended;
  std::set<std::string> unmended;
  std::set<std::pair<std::size_t, std::string>> harmed_dependants;
};

class Verifier {
 public:
  Verifier(const ActivatedEnv& env, const std::vector<Task>& tasks, std::vector<GuardedRoot> roots,
           std::vector<dyld::Settings> settings)
      : env_(env),
        tasks_(tasks),
        roots_(std::move(roots)),
        settings_(std::move(settings)),
        before_(simulators_on(env.machine(), settings_)),
        turns_(tasks.size()) {}

  Verified run() && {
    constexpr std::size_t most_passes = 64;
    std::set<std::string> without_room;
    for (std::size_t pass = 0;; ++pass) {
      Verified result;
      for (std::size_t task = 0; task < tasks_.size(); ++task) result.remedies.push_back(remedy_of(task));
      result.draft = draft_of(env_, result.remedies);
      without_room.merge(result.draft.without_room);
      result.draft.without_room = without_room;
      TaskSet refused = result.draft.failed;
      if (refused.empty() && !result.draft.files.empty()) refused = simulate(result.draft);
      result.harmed_dependants = harmed_dependants_;
      if (refused.empty()) return result;
      for (const std::size_t task : refused) {
        turns_[task] = pass < most_passes ? turns_[task] + 1 : tasks_[task].remedies.size();
      }
    }
  }

 private:
  const Remedy* remedy_of(std::size_t task) const {
    return turns_[task] < tasks_[task].remedies.size() ? &tasks_[task].remedies[turns_[task]] : nullptr;
  }

  TaskSet simulate(const Draft& draft) {
    const Trial trial(env_, draft, settings_);
    Verdicts all;
    std::mutex mutex;
    constexpr std::size_t batch = 64;
    for (std::size_t done = 0; done < roots_.size(); done += batch) {
      env_.machine().report_progress("verifying", done, roots_.size());
      parallel_for(std::min(batch, roots_.size() - done), env_.machine().setup().jobs, [&](std::size_t i) {
        Verdicts found = verdicts_of(roots_[done + i], trial);
        const std::scoped_lock lock(mutex);
        all.refused.merge(found.refused);
        all.mended.merge(found.mended);
        all.unmended.merge(found.unmended);
        all.harmed_dependants.merge(found.harmed_dependants);
      });
    }
    harmed_dependants_.insert(all.harmed_dependants.begin(), all.harmed_dependants.end());
    // One search can fail under two programs for two reasons. The second is then the next round's.
    const auto stands = [&](const scan::Fault* fault) {
      return all.unmended.contains(failure_key(*fault)) && !all.mended.contains(failure_key(*fault));
    };
    for (std::size_t task = 0; task < tasks_.size(); ++task) {
      if (remedy_of(task) != nullptr && std::ranges::any_of(tasks_[task].faults, stands)) all.refused.insert(task);
    }
    return all.refused;
  }

  Verdicts verdicts_of(const GuardedRoot& guarded, const Trial& trial) const {
    const Simulator& simulator = before_[guarded.environment];
    if (simulator.host_is_dead(*guarded.root)) return {};
    const dyld::Process before = simulator.run(*guarded.root);
    const dyld::Process after = trial.run(guarded);
    const Comparison comparison = trial.against(before.trace(), after.trace());

    Verdicts verdicts;
    if (objects(guarded, comparison))
      verdicts.refused = harmful_tasks(guarded, before.trace(), involved(after.trace(), trial));
    if (guarded.is_dependant()) {
      for (const std::size_t task : verdicts.refused) verdicts.harmed_dependants.emplace(task, guarded.root->path);
      return verdicts;
    }
    verdicts.mended = {comparison.mended.begin(), comparison.mended.end()};
    verdicts.unmended = {comparison.unmended.begin(), comparison.unmended.end()};
    for (const dyld::Failure& failure : after.trace().failures) {
      const Rendered* file = failure.image ? trial.written(after.trace().images[*failure.image].path) : nullptr;
      if (file == nullptr || file->kind != Step::Kind::put_file) continue;
      for (const std::size_t task : file->remedies) {
        if (remedy_of(task)->self_contained) verdicts.refused.insert(task);
      }
    }
    return verdicts;
  }

  /// The tasks that wrote a file or link which the process touches; failing that, all of them.
  static TaskSet involved(const dyld::Trace& trace, const Trial& trial) {
    TaskSet tasks;
    const auto add_writers_of = [&](const std::string& path) {
      if (const Rendered* file = trial.written(path)) tasks.insert(file->remedies.begin(), file->remedies.end());
    };
    for (const dyld::LoadedImage& image : trace.images) add_writers_of(image.path);
    for (const dyld::Search& search : trace.searches) {
      for (const dyld::Attempt& attempt : search.attempts) {
        add_writers_of(attempt.file);
        std::ranges::for_each(trial.env().disk().resolve(attempt.path).links, add_writers_of);
      }
    }
    if (tasks.empty()) {
      for (const auto& [path, file] : trial.draft().files) add_writers_of(path);
    }
    return tasks;
  }

  /// Those that do the harm alone. If it takes several together, the last of them gives way.
  TaskSet harmful_tasks(const GuardedRoot& guarded, const dyld::Trace& before, const TaskSet& involved) const {
    if (involved.size() < 2) return involved;
    TaskSet harmful;
    for (const std::size_t task : involved) {
      const Draft draft = draft_of(env_, {remedy_of(task)});
      const Trial alone(env_, draft, settings_);
      if (objects(guarded, alone.against(before, alone.run(guarded).trace()))) harmful.insert(task);
    }
    return harmful.empty() ? TaskSet{*involved.rbegin()} : harmful;
  }

  const ActivatedEnv& env_;
  const std::vector<Task>& tasks_;
  std::vector<GuardedRoot> roots_;
  std::vector<dyld::Settings> settings_;
  std::deque<Simulator> before_;
  std::vector<std::size_t> turns_;  ///< Which remedy each task is at.
  std::map<std::size_t, std::string> harmed_dependants_;
};

}  // namespace

Verified verify(const ActivatedEnv& env, const std::vector<Task>& tasks, const Guarded& guarded, VerifyMode mode) {
  std::vector<GuardedRoot> roots;
  std::vector<dyld::Settings> settings;
  const auto add = [&](dyld::Settings environment, const std::vector<Root>& its_roots) {
    for (const Root& root : its_roots) roots.push_back({&root, settings.size()});
    environment.check_symbols = true;
    environment.check_signatures |= mode == VerifyMode::proof;
    settings.push_back(std::move(environment));
  };
  add(env.settings(), guarded.roots);
  for (const Dependant& dependant : guarded.dependants) add(dependant.settings, dependant.roots);
  return Verifier(env, tasks, std::move(roots), std::move(settings)).run();
}

}  // namespace rpathfix::repair
