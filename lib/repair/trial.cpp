#include "repair/trial.h"

#include <algorithm>
#include <memory>
#include <set>

#include "base/path.h"
#include "fs/overlay_view.h"

namespace rpathfix::repair {
namespace {

scan::ActivatedEnvPtr with_draft(const scan::ActivatedEnv& env, const Draft& draft) {
  auto overlay = std::make_shared<fs::OverlayView>(env.disk().view());
  for (const auto& [path, file] : draft.files) {
    if (file.content) {
      overlay->put_file(path, file.content, file.mode);
    } else {
      overlay->put_link(path, file.target);
    }
  }
  return env.with_view(overlay);
}

}  // namespace

Runner::Runner(const scan::Machine& machine, const std::vector<dyld::Settings>& settings) {
  for (const dyld::Settings& one : settings) simulators_.emplace_back(machine, one);
}

bool Runner::host_is_dead(const GuardedRoot& guarded) const {
  return simulators_[guarded.environment].host_is_dead(*guarded.root);
}

Run Runner::run(const GuardedRoot& guarded) const { return {simulators_[guarded.environment].run(*guarded.root)}; }

Trial::Trial(const scan::ActivatedEnv& original, const Draft& draft, const std::vector<dyld::Settings>& settings)
    : original_(original), draft_(draft), env_(with_draft(original, draft)), runner_(env_->machine(), settings) {}

Comparison Trial::against(const Run& before, const Run& after) const {
  const auto is_replaced = [&](const std::string& path) {
    return written(path) != nullptr && written(path)->kind > Step::Kind::move_prefix;
  };
  // A quick check would never come back to a signature, so there it must at least be as its package left it.
  const auto can_wait = [&](const dyld::Attempt& refusal) {
    if (refusal.outcome != dyld::Outcome::bad_signature) return dyld::is_cured_by_edit(refusal.outcome);
    return env_->settings().check_signatures || env_->owner_with_matching_hash(refusal.file) != nullptr;
  };
  const auto comes_home = [&](const std::string& old_path, const std::string& new_path) {
    const auto held_it = [&](const std::string& former) {
      return path::is_within(old_path, original_.disk().resolve(former).path);
    };
    return !original_.holds(old_path) && original_.holds(new_path) &&
           std::ranges::any_of(original_.environment().former_prefixes().folders, held_it);
  };
  return compare(before.indexed, after.indexed, {is_replaced, can_wait, comes_home});
}

const Rendered* Trial::written(const std::string& path) const {
  const auto file = draft_.files.find(path);
  return file == draft_.files.end() ? nullptr : &file->second;
}

std::vector<std::size_t> Trial::involved_in(const dyld::Trace& trace) const {
  std::set<std::size_t> remedies;
  const auto add_writers_of = [&](const std::string& path) {
    if (const Rendered* file = written(path)) remedies.insert(file->remedies.begin(), file->remedies.end());
  };
  for (const dyld::LoadedImage& image : trace.images) add_writers_of(image.path);
  for (const dyld::Search& search : trace.searches) {
    for (const dyld::Attempt& attempt : search.attempts) {
      add_writers_of(attempt.file);
      std::ranges::for_each(env_->disk().resolve(attempt.path).links, add_writers_of);
    }
  }
  if (remedies.empty()) {
    for (const auto& [path, file] : draft_.files) add_writers_of(path);
  }
  return {remedies.begin(), remedies.end()};
}

}  // namespace rpathfix::repair
