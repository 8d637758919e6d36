// All the tasks are tried at once, each with its first remedy, since one simulation of every root is what costs. A
// task whose remedy is refused moves on to its next, and the whole is tried again. What comes out is always a set of
// remedies that passed together.
//
// A library is a root only while nothing else loads it. So when one link of a chain is broken, every library behind it
// is a root, and once the links are mended, each of those would load the rest of the chain. Such a library, if it did
// not load before, is judged in the process that now loads it, and is opened by itself only if that leaves a doubt.
#include "repair/verifier.h"

#include <algorithm>
#include <memory>
#include <set>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/lists.h"
#include "base/parallel.h"
#include "repair/trial.h"

namespace rpathfix::repair {
namespace {

using scan::ActivatedEnv;
using scan::Root;
using TaskSet = std::set<std::size_t>;
using TaskList = std::span<const std::size_t>;

/// What the roots say about a draft.
struct Verdicts {
  TaskSet refused;
  std::set<std::string> mended;
  std::set<std::string> unmended;
  std::set<std::pair<std::size_t, std::string>> harmed_dependants;

  void merge(Verdicts& more) {
    refused.merge(more.refused);
    mended.merge(more.mended);
    unmended.merge(more.unmended);
    harmed_dependants.merge(more.harmed_dependants);
  }
};

/// For each library that is a root only while it is unreached, the first other process that loads it in a trial.
class Loaders {
 public:
  explicit Loaders(const std::vector<GuardedRoot>& roots) {
    for (const GuardedRoot& guarded : roots) {
      if (guarded.root->is_opened_only_if_unreached()) runs_.try_emplace(key_for(guarded, guarded.root->path));
    }
  }

  void add(const GuardedRoot& guarded, const std::shared_ptr<const Run>& run) {
    // Its trace would lack the searches of what was opened first.
    if (!guarded.root->opened_first.empty()) return;
    const dyld::Trace& trace = run->process.trace();
    for (std::size_t i = trace.first_new_image; i < trace.images.size(); ++i) {
      const auto place = runs_.find(key_for(guarded, trace.images[i].path));
      if (place != runs_.end() && !place->second && trace.images[i].path != guarded.root->path) place->second = run;
    }
  }

  /// Null if there is none.
  const Run* of(const GuardedRoot& guarded) const {
    return guarded.root->is_opened_only_if_unreached() ? runs_.at(key_for(guarded, guarded.root->path)).get() : nullptr;
  }

 private:
  using Key = std::tuple<std::string_view, std::size_t, std::string_view, std::string_view>;

  static Key key_for(const GuardedRoot& guarded, std::string_view library) {
    const Root& root = *guarded.root;
    const std::string& program = root.kind == Root::Kind::program ? root.path : root.host;
    return {library, guarded.environment, program, root.arch};
  }

  std::map<Key, std::shared_ptr<const Run>> runs_;
};

/// Only such failures are the same in every process that has the library.
bool lacks_only_dependencies(const dyld::Trace& trace) {
  return !trace.loads && std::ranges::all_of(trace.failures, [&](const dyld::Failure& failure) {
    return failure.kind == dyld::Failure::Kind::library && failure.search &&
           trace.searches[*failure.search].kind == dyld::Search::Kind::dependency;
  });
}

class Verifier {
 public:
  Verifier(const ActivatedEnv& env, std::vector<Task>& tasks, std::vector<GuardedRoot> roots,
           std::vector<dyld::Settings> settings, VerifyMode mode)
      : env_(env),
        tasks_(tasks),
        roots_(std::move(roots)),
        settings_(std::move(settings)),
        mode_(mode),
        before_(env.machine(), settings_),
        turns_(tasks.size()) {
    const auto comes_first = [](const GuardedRoot& guarded) { return !guarded.root->is_opened_only_if_unreached(); };
    first_library_ = roots_.size() - std::ranges::stable_partition(roots_, comes_first).size();
  }

  Verified run() && {
    constexpr std::size_t most_passes = 64;
    std::set<std::string> without_room;
    for (std::size_t pass = 0;; ++pass) {
      Verified result;
      for (std::size_t task = 0; task < tasks_.size(); ++task) result.remedies.push_back(remedy_of(task));
      result.draft = draft_of(env_, result.remedies, mode_);
      without_room.merge(result.draft.without_room);
      result.draft.without_room = without_room;
      TaskSet refused = result.draft.failed;
      if (refused.empty() && !result.draft.files.empty()) {
        const Trial trial(env_, result.draft, settings_);
        refused = simulate(trial);
        result.repaired = trial.env();
      }
      result.harmed_dependants = harmed_dependants_;
      if (refused.empty()) return result;
      for (const std::size_t task : refused) {
        Remedies& remedies = tasks_[task].remedies;
        if (pass >= most_passes) {
          turns_[task] = remedies.size();
        } else if (++turns_[task] == remedies.size() && tasks_[task].more) {
          append(remedies, tasks_[task].more());
        }
      }
    }
  }

 private:
  const Remedy* remedy_of(std::size_t task) const {
    return turns_[task] < tasks_[task].remedies.size() ? &tasks_[task].remedies[turns_[task]] : nullptr;
  }

  /// Few traces are in memory at once. The libraries start with one, since each may load those after it.
  std::size_t batch_at(std::size_t done) const {
    constexpr std::size_t most = 64;
    return std::min(
        {most, roots_.size() - done, done < first_library_ ? first_library_ - done : done - first_library_ + 1});
  }

  TaskSet simulate(const Trial& trial) {
    Loaders loaders(roots_);
    Verdicts all;
    for (std::size_t done = 0; done < roots_.size(); done += batch_at(done)) {
      env_.machine().report_progress("verifying", done, roots_.size());
      std::vector<Verdicts> verdicts(batch_at(done));
      std::vector<std::shared_ptr<const Run>> runs(verdicts.size());
      parallel_for(verdicts.size(), env_.machine().setup().jobs, [&](std::size_t i) {
        const GuardedRoot& guarded = roots_[done + i];
        if (before_.host_is_dead(guarded)) return;
        const Run before = before_.run(guarded);
        if (is_mended_in(loaders.of(guarded), before, trial)) {
          if (!guarded.is_dependant())
            verdicts[i].mended = {before.indexed.failure_keys().begin(), before.indexed.failure_keys().end()};
          return;
        }
        runs[i] = std::make_shared<const Run>(trial.run(guarded));
        verdicts[i] = verdicts_of(guarded, before, *runs[i], trial);
      });
      for (std::size_t i = 0; i < verdicts.size(); ++i) {
        all.merge(verdicts[i]);
        if (runs[i]) loaders.add(roots_[done + i], runs[i]);
      }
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

  static bool is_mended_in(const Run* loader, const Run& before, const Trial& trial) {
    if (loader == nullptr || !lacks_only_dependencies(before.process.trace())) return false;
    const Comparison comparison = trial.against(before, *loader);
    return !comparison.harmed && !comparison.wrongly_served && comparison.unmended.empty();
  }

  Verdicts verdicts_of(const GuardedRoot& guarded, const Run& before, const Run& after, const Trial& trial) const {
    const dyld::Trace& trace = after.process.trace();
    const Comparison comparison = trial.against(before, after);

    Verdicts verdicts;
    if (guarded.objects_to(comparison)) add_harmful(guarded, before, trial.involved_in(trace), verdicts.refused);
    if (guarded.is_dependant()) {
      for (const std::size_t task : verdicts.refused) verdicts.harmed_dependants.emplace(task, guarded.root->path);
      return verdicts;
    }
    verdicts.mended = {comparison.mended.begin(), comparison.mended.end()};
    verdicts.unmended = {comparison.unmended.begin(), comparison.unmended.end()};
    for (const dyld::Failure& failure : trace.failures) {
      const Rendered* file = failure.image ? trial.written(trace.images[*failure.image].path) : nullptr;
      if (file == nullptr || file->kind != Step::Kind::put_file) continue;
      for (const std::size_t task : file->remedies) {
        if (remedy_of(task)->self_contained) verdicts.refused.insert(task);
      }
    }
    return verdicts;
  }

  bool do_harm(const GuardedRoot& guarded, const Run& before, TaskList tasks) const {
    std::vector<const Remedy*> remedies;
    for (const std::size_t task : tasks) remedies.push_back(remedy_of(task));
    const Draft draft = draft_of(env_, remedies, mode_);
    const Trial trial(env_, draft, settings_);
    return guarded.objects_to(trial.against(before, trial.run(guarded)));
  }

  /// Finds by halves which of some tasks do the harm. If it takes several together, the last of those gives way.
  // NOLINTNEXTLINE(misc-no-recursion): each call has half as many
  void add_harmful(const GuardedRoot& guarded, const Run& before, TaskList tasks, TaskSet& harmful) const {
    const std::size_t known = harmful.size();
    const std::size_t middle = tasks.size() / 2;
    for (const TaskList half : {tasks.first(middle), tasks.subspan(middle)}) {
      if (middle > 0 && do_harm(guarded, before, half)) add_harmful(guarded, before, half, harmful);
    }
    if (harmful.size() > known) return;
    const auto is_harmless_so_far = [&](const std::size_t& last) {
      return !do_harm(guarded, before, {tasks.data(), &last + 1});
    };
    harmful.insert(*std::partition_point(tasks.begin() + std::ssize(tasks) / 2, tasks.end() - 1, is_harmless_so_far));
  }

  const ActivatedEnv& env_;
  std::vector<Task>& tasks_;
  std::vector<GuardedRoot> roots_;
  std::size_t first_library_ = 0;  ///< Where those start that are roots only while they are unreached.
  std::vector<dyld::Settings> settings_;
  VerifyMode mode_;
  Runner before_;
  std::vector<std::size_t> turns_;  ///< Which remedy each task is at.
  std::map<std::size_t, std::string> harmed_dependants_;
};

}  // namespace

Verified verify(const ActivatedEnv& env, std::vector<Task>& tasks, const Guarded& guarded, VerifyMode mode) {
  std::vector<GuardedRoot> roots;
  std::vector<dyld::Settings> settings;
  const auto add = [&](dyld::Settings environment, const std::vector<Root>& its_roots) {
    for (const Root& root : its_roots) roots.push_back({&root, settings.size()});
    environment.check_symbols = true;
    environment.check_signatures |= mode == VerifyMode::proof;
    settings.push_back(std::move(environment));
  };
  add(env.settings(), guarded.roots);
  for (const DependantEnv& dependant : guarded.dependants) add(dependant.settings, dependant.roots);
  return Verifier(env, tasks, std::move(roots), std::move(settings), mode).run();
}

}  // namespace rpathfix::repair
