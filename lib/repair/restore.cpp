#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "base/fail.h"
#include "base/path.h"
#include "repair/remedies.h"

namespace rpathfix::repair {
namespace {

/// One path put back, or why that cannot be done.
struct StepOrRefusal {
  std::optional<Step> step = {};
  std::string refusal = {};
};

StepOrRefusal step_from_cache(const ActivatedEnv& env, const env::Owner& owner, const std::string& path) {
  const package::Restored restored = env.cache().restore(owner);
  if (!restored) return {.refusal = restored.refusal};
  Step step{.kind = restored.content ? Step::Kind::put_file : Step::Kind::put_link,
            .path = path,
            .description =
                fmt::format("restore it from the cached package {} {}", owner.package->name, owner.package->version),
            .content = restored.content,
            .mode = restored.mode,
            .target = restored.link_target};
  if (!step.content && step.target == env.disk().link_target(path)) {
    return {.refusal = "the package has the same link"};
  }
  try {
    if (restored.prefix_replaced && macho::read_image(*step.content).is_macho()) {
      step.content = edit::edited(step.content, {}, path);
      step.description += ", with this prefix written in, and sign it";
    }
  } catch (const Error& error) {
    if (error.code() == errc::io) throw;
    return {.refusal = fmt::format("the cached copy cannot be signed ({})", error.what())};
  }
  return {.step = std::move(step)};
}

/// Why a path must be left as it is, as what follows its name; "" if it may be replaced.
std::string_view reason_to_keep(const ActivatedEnv& env, const std::string& real, const fs::Resolved& place,
                                const std::vector<env::Owner>& owners) {
  if (!env.holds(real)) return "is no part of this environment";
  if (owners.empty()) return "is in no package's record, so there is no copy to restore";
  if (!place || place.type == fs::FileType::link) return {};
  if (!place.is_file()) return "is not a file";
  if (env.owner_with_matching_hash(place.path) != nullptr)
    return "is as its package installed it, so restoring it would change nothing";
  // pip may have put it there on purpose.
  const auto is_wheel = [](const env::Owner& owner) { return owner.package->is_wheel(); };
  return std::ranges::any_of(owners, is_wheel) ? "was installed by pip, which keeps no copy to restore" : "";
}

StepOrRefusal step_to_restore(const ActivatedEnv& env, const std::string& path) {
  const fs::Resolved place = env.disk().resolve_parent(path);
  const std::string real = path::normalize(place.path);
  const std::vector<env::Owner> owners = env.owners(real);
  if (const std::string_view reason = reason_to_keep(env, real, place, owners); !reason.empty()) {
    return {.refusal = fmt::format("{} {}", path::leaf(real), reason)};
  }
  StepOrRefusal first;
  for (const env::Owner& owner : owners) {
    StepOrRefusal result = step_from_cache(env, owner, place ? real : owner.path);
    if (result.step) return result;
    if (first.refusal.empty()) first = std::move(result);
  }
  return first;
}

}  // namespace

Restoration restore_as_installed(const ActivatedEnv& env, const env::Owner& owner) {
  auto [step, refusal] = step_from_cache(env, owner, owner.path);
  return step ? Restoration{.remedies = {{{std::move(*step)}}}} : Restoration{.refusal = std::move(refusal)};
}

Restoration restore(const ActivatedEnv& env, const std::string& path) {
  Remedy remedy;
  std::string next = path;
  // A link is of use only with what it leads to, which may be gone as well.
  for (int hop = 0; hop < limits::link_hops; ++hop) {
    const auto [step, refusal] = step_to_restore(env, next);
    if (!step && remedy.steps.empty()) return {.refusal = refusal};
    if (!step) break;
    remedy.steps.push_back(*step);
    if (step->kind != Step::Kind::put_link) break;
    const std::string target =
        path::is_absolute(step->target) ? step->target : path::join(path::parent(step->path), step->target);
    const fs::Resolved& end = env.disk().resolve(target);
    if (end) break;
    next = end.path;
  }
  return {.remedies = {remedy}};
}

}  // namespace rpathfix::repair
