// A moved file should come out as its client would have installed it in the new place. So the old prefix is replaced
// where it stands. Where a binary has no room for a longer one, the cache's original has, with its placeholder.
#include <utility>

#include <fmt/format.h>

#include "base/fail.h"
#include "base/path.h"
#include "env/places/former_prefixes.h"
#include "repair/remedies.h"

namespace rpathfix::repair {
namespace {

using Form = scan::PrefixHolder::Form;

bool is_signable(const ActivatedEnv& env, const std::string& path) {
  using enum macho::FileType;
  const macho::Image& image = env.machine().file(path)->image();
  const macho::FileType type = image.slices.empty() ? none : image.slices.front().layout.file_type;
  return type == execute || type == dylib || type == bundle;
}

Remedy with_prefix_replaced(const ActivatedEnv& env, const scan::PrefixHolder& holder) {
  Step step{.kind = Step::Kind::move_prefix,
            .path = holder.path,
            .description = "write this prefix in place of " + holder.old_prefix,
            .content = scan::moved_content(env, holder),
            .mode = env.disk().stat(holder.path).value.mode};
  if (holder.form == Form::text || !is_signable(env, holder.path)) return {{std::move(step)}};
  step.content = edit::edited(step.content, {}, holder.path, [](std::size_t /*slice*/) { return false; });
  return {{std::move(step)}, risk_of_signing(env, holder.path)};
}

Restoration from_cache(const ActivatedEnv& env, const scan::PrefixHolder& holder) {
  // The record has the hash of the file as it was installed, unless something else has changed it.
  const env::Package* owner = holder.form == Form::c_strings ? env.owner_with_matching_hash(holder.path) : nullptr;
  for (const env::Owner& claim : env.owners(holder.path)) {
    if (claim.package == owner) return restore_as_installed(env, claim);
  }
  return {};
}

}  // namespace

Restoration relocate(const ActivatedEnv& env, const std::string& path) {
  const std::optional<scan::PrefixHolder> holder = scan::prefix_holder_at(env, path);
  if (!holder) return {.refusal = fmt::format("{} holds no former prefix that can be replaced", path::leaf(path))};
  if (holder->form == Form::link) {
    const std::string target = scan::move_of(env).moved_path(env.disk().link_target(path));
    return {{{{{.kind = Step::Kind::put_link,
                .path = path,
                .description = "point the link at " + target,
                .target = target}}}}};
  }
  if (holder->form == Form::load_commands) {
    return {{edit_of(env, path, scan::move_of(env).edits_for(env.machine().file(path)->image()),
                     "write this prefix in its load commands, in place of " + holder->old_prefix)}};
  }
  try {
    return {{with_prefix_replaced(env, *holder)}};
  } catch (const Error& error) {
    rethrow_if_read_failed(error);
    return {from_cache(env, *holder).remedies,
            fmt::format("in {}, {}", path::shortened(path, env.prefix()), error.what())};
  }
}

std::optional<Step> list_unmoved(const ActivatedEnv& env, const std::vector<std::string>& paths) {
  std::string lines;
  for (const std::string& file : paths) {
    if (const std::optional<scan::PrefixHolder> holder = scan::prefix_holder_at(env, file))
      lines += fmt::format("{}\t{}\n", holder->old_prefix, path::below(file, env.prefix()).value_or(""));
  }
  if (lines.empty()) return std::nullopt;
  return Step{.kind = Step::Kind::put_file,
              .path = path::join(env.prefix(), env::unmoved_list),
              .description = "list the files that still hold a former prefix, so that a check remembers them",
              .content = memory_source(std::move(lines)),
              .mode = 0644};
}

}  // namespace rpathfix::repair
