// conda and pip take no lock, so a look followed by a rename would lose a file that they wrote between the two. The
// old file is therefore never overwritten. It trades names with the new one, is looked at under the name that nobody
// else uses, and trades back if it turns out to be someone else's.
#include "journal/replace.h"

#include "rpathfix/error.h"

namespace rpathfix::journal {
namespace {

bool is_still(const FileState& now, const FileState& expected) {
  return now == expected && (!expected.mtime || now.mtime == expected.mtime);
}

}  // namespace

bool replace_if_unchanged(fs::Writer& writer, const fs::Disk& disk, const std::string& staged,
                          const std::string& target, const FileState& from, const FileState& to) {
  if (!is_still(state_of(disk, target), from)) return false;
  if (from.kind == FileState::Kind::absent) return writer.rename_if_free(staged, target);

  const bool removes = to.kind == FileState::Kind::absent;
  const fs::Stat ours = disk.view()->lstat(staged).value;
  if (!(removes ? writer.rename_if_free(target, staged) : writer.exchange(staged, target))) return false;
  // Unless a still later file has come, which would have replaced that one too.
  const auto give_back = [&] {
    if (removes) writer.rename_if_free(staged, target);
    if (!removes && disk.view()->lstat(target).value == ours) writer.exchange(staged, target);
  };

  FileState displaced;
  try {
    displaced = state_of(disk, staged);
  } catch (const Error&) {
    give_back();
    throw;
  }
  // A disk that cannot exchange names has left nothing to look at.
  if (displaced.kind == FileState::Kind::absent || is_still(displaced, from)) return true;
  give_back();
  return false;
}

}  // namespace rpathfix::journal
