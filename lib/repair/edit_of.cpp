#include <algorithm>
#include <utility>

#include "repair/fitness.h"
#include "repair/remedies.h"

namespace rpathfix::repair {

std::string risk_of_signing(const ActivatedEnv& env, const std::string& path) {
  const dyld::ImageFile* file = env.machine().file(path);
  const auto has_identity = [&](const macho::Slice& slice) { return file->signature(slice).has_identity; };
  if (file != nullptr && std::ranges::any_of(file->image().slices, has_identity)) {
    return "it replaces a developer's signature";
  }
  return has_unrecorded_damage(env, path) ? "it signs a file that no package's record vouches for" : "";
}

Remedy edit_of(const ActivatedEnv& env, const std::string& path, std::vector<edit::Edit> edits,
               std::string description) {
  return {.steps = {{.path = path, .description = std::move(description), .edits = std::move(edits)}},
          .risk = risk_of_signing(env, path)};
}

Remedy edit_in_place(const ActivatedEnv& env, const std::string& path, dyld::Outcome outcome) {
  using Kind = edit::Edit::Kind;
  if (outcome == dyld::Outcome::bad_signature) return edit_of(env, path, {}, "sign it again");
  if (outcome == dyld::Outcome::duplicate_rpath)
    return edit_of(env, path, {{.kind = Kind::drop_duplicate_rpaths}}, "drop the duplicate rpath");
  return edit_of(env, path, {{.kind = Kind::clear_zero_fill_offsets}}, "clear the offset of its zero-fill section");
}

}  // namespace rpathfix::repair
