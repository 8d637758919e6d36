#include "repair/draft.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/parallel.h"
#include "macho/signature.h"
#include "repair/fitness.h"

namespace rpathfix::repair {
namespace {

/// The steps for one path, each with the position of its remedy.
using Requests = std::vector<std::pair<std::size_t, const Step*>>;

/// Reads the edited bytes as a stranger's.
bool is_sound_edit(const macho::Image& before, const Source& content, VerifyMode mode) {
  const macho::Image after = macho::read_image(content);
  if (after.damage || after.slices.size() != before.slices.size()) return false;
  for (std::size_t i = 0; i < after.slices.size(); ++i) {
    const macho::Slice& slice = after.slices[i];
    if (slice.layout.damage || slice.dependencies.size() != before.slices[i].dependencies.size() ||
        macho::repeated_load_paths(slice) > macho::repeated_load_paths(before.slices[i])) {
      return false;
    }
    if (mode == VerifyMode::proof && !is_acceptable(macho::verify_signature(content, slice.layout), slice))
      return false;
  }
  return true;
}

/// Null if the edits cannot be made together. Sets `without_room` if that is for want of room.
SourcePtr edited_by(const scan::ActivatedEnv& env, const std::string& path, const Requests& requests, VerifyMode mode,
                    bool& without_room) {
  std::vector<edit::Edit> edits;
  for (const auto& [remedy, step] : requests) {
    for (const edit::Edit& change : step->edits) {
      if (std::ranges::count(edits, change) == 0) edits.push_back(change);
    }
  }
  const dyld::ImageFile* file = env.machine().file(path);
  if (file == nullptr) return nullptr;
  try {
    SourcePtr content = edited_file(env, path, edits, path);
    return is_sound_edit(file->image(), *content, mode) ? content : nullptr;
  } catch (const Error& error) {
    if (error.code() == errc::io) throw;
    without_room |= error.code() == errc::no_room;
    return nullptr;
  }
}

/// Takes out of `requests` those that cannot be granted.
Rendered render(const scan::ActivatedEnv& env, const std::string& path, Requests& requests, VerifyMode mode) {
  const Step& first = *requests.front().second;
  std::erase_if(requests, [&](const auto& request) {
    return request.second->kind != first.kind ||
           (first.kind != Step::Kind::edit && request.second->description != first.description);
  });
  Rendered file{.kind = first.kind, .content = first.content, .mode = first.mode, .target = first.target};
  if (first.kind == Step::Kind::edit) {
    file.content = edited_by(env, path, requests, mode, file.without_room);
    if (!file.content) {
      const Requests all = std::exchange(requests, {});
      for (std::size_t i = 0; all.size() > 1 && i < all.size(); ++i) {
        requests.push_back(all[i]);
        const SourcePtr content = edited_by(env, path, requests, mode, file.without_room);
        if (content) {
          file.content = content;
        } else {
          requests.pop_back();
        }
      }
    }
    file.mode = env.disk().stat(path).value.mode;
  }
  for (const auto& [remedy, step] : requests) {
    file.remedies.insert(remedy);
    if (std::ranges::count(file.descriptions, step->description) == 0) file.descriptions.push_back(step->description);
  }
  return file;
}

}  // namespace

SourcePtr edited_file(const scan::ActivatedEnv& env, const std::string& path, const std::vector<edit::Edit>& edits,
                      const std::string& destination) {
  const dyld::ImageFile& file = *env.machine().file(path);
  return edit::edited(env.disk().content(path), edits, destination, [&](std::size_t position) {
    const std::vector<macho::Slice>& slices = file.image().slices;
    if (position >= slices.size()) fail_as_changed(path);
    return file.verdict(slices[position]).state == macho::Verdict::State::valid;
  });
}

Draft draft_of(const scan::ActivatedEnv& env, const std::vector<const Remedy*>& remedies, VerifyMode mode) {
  std::map<std::string, Requests> by_path;
  for (std::size_t i = 0; i < remedies.size(); ++i) {
    if (remedies[i] == nullptr) continue;
    for (const Step& step : remedies[i]->steps) by_path[step.path].emplace_back(i, &step);
  }
  std::vector<std::pair<std::string, Requests>> work(by_path.begin(), by_path.end());
  std::vector<Rendered> files(work.size());
  parallel_for(work.size(), env.machine().setup().jobs,
               [&](std::size_t i) { files[i] = render(env, work[i].first, work[i].second, mode); });

  Draft draft;
  for (std::size_t i = 0; i < work.size(); ++i) {
    for (const auto& [remedy, step] : by_path[work[i].first]) {
      if (!files[i].remedies.contains(remedy)) draft.failed.insert(remedy);
    }
    if (files[i].without_room) draft.without_room.insert(work[i].first);
    if (!files[i].remedies.empty()) draft.files.emplace(work[i].first, std::move(files[i]));
  }
  return draft;
}

}  // namespace rpathfix::repair
