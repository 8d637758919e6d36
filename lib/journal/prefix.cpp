#include "journal/prefix.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/fail.h"
#include "base/path.h"
#include "env/places/area.h"

namespace rpathfix::journal {
namespace {

[[noreturn]] void cannot_read(const std::string& path, int error) {
  fail(error == ENOENT ? errc::changed : errc::io, "cannot read {}: {}", path,
       error == ELOOP ? "that would follow a link" : std::generic_category().message(error));
}

}  // namespace

Prefix::Prefix(const fs::Disk& disk, const std::string& prefix) : disk_(disk), path_(disk.resolve(prefix).path) {
  if (!disk.resolve(prefix).is_folder()) fail(errc::not_found, "there is no environment at {}", prefix);
}

std::string Prefix::at(std::string_view relative) const { return path::join(path_, relative); }

fs::OrErrno<fs::Stat> Prefix::lstat(std::string_view relative) const {
  for (const std::string_view folder : folders_above(relative)) {
    const fs::OrErrno<fs::Stat> found = disk_.view()->lstat(at(folder));
    if (!found) return found;
    if (found.value.type == fs::FileType::link) return {.error = ELOOP};
  }
  return disk_.view()->lstat(at(relative));
}

bool Prefix::is_behind_link_or_file(std::string_view relative) const {
  const int error = lstat(relative).error;
  return error == ELOOP || error == ENOTDIR;
}

bool Prefix::is_denied(std::string_view relative) const {
  const fs::OrErrno<fs::Stat> found = lstat(relative);
  return fs::is_denial(found.value.type == fs::FileType::regular ? disk_.view()->open(at(relative)).error
                                                                 : found.error);
}

FileState Prefix::state(std::string_view relative) const {
  return is_behind_link_or_file(relative) ? FileState{.kind = FileState::Kind::other} : state_of(disk_, at(relative));
}

SourcePtr Prefix::open(std::string_view relative) const {
  const fs::OrErrno<fs::Stat> found = lstat(relative);
  if (!found) cannot_read(at(relative), found.error);
  const fs::OrErrno<SourcePtr> file = disk_.view()->open(at(relative));
  if (!file) cannot_read(at(relative), file.error);
  return file.value;
}

std::vector<std::string> Prefix::names(std::string_view relative) const {
  if (lstat(relative).value.type != fs::FileType::folder) return {};
  const fs::OrErrno<std::vector<fs::Entry>> entries = disk_.view()->list(at(relative));
  if (!entries) cannot_read(at(relative), entries.error);
  std::vector<std::string> names(entries.value.size());
  std::ranges::transform(entries.value, names.begin(), &fs::Entry::name);
  return names;
}

bool Prefix::is_off_limits(std::string_view relative) const {
  // A repair that moved a folder into another area could not be undone.
  return !env::belongs_to_prefix(env::area_of(disk_, path_, at(relative))) || env::would_change_area(relative);
}

std::vector<std::string_view> folders_above(std::string_view relative) {
  std::vector<std::string_view> folders;
  for (std::size_t slash = relative.find('/'); slash != std::string_view::npos; slash = relative.find('/', slash + 1)) {
    folders.push_back(relative.substr(0, slash));
  }
  return folders;
}

}  // namespace rpathfix::journal
