#include "journal/write_access.h"

#include <cerrno>
#include <vector>

#include "base/escape.h"
#include "base/fail.h"

namespace rpathfix::journal {

void refuse_if_unwritable(const fs::Writer& writer, const fs::Disk& disk, const std::set<std::string>& real_paths) {
  constexpr std::uint32_t owner_may_write = 0200;
  std::vector<std::string> read_only;
  for (const std::string& path : real_paths) {
    const fs::Stat stat = disk.view()->lstat(path).value;
    // A link is refused when it is met, and must not be followed here.
    const int error = stat.type == fs::FileType::link ? 0 : writer.write_error(path);
    if (error == EROFS) {
      fail(errc::io,
           "cannot write to {}: the disk is read-only. Mount it for writing, or clone the environment to another disk "
           "and repair the clone",
           path);
    }
    if (!fs::is_denial(error)) continue;
    if (!stat.is_own) {
      fail(errc::io,
           "cannot write to {}: permission denied, since it belongs to another user. Run the command again with sudo, "
           "naming the environment with -p; every file keeps its owner",
           path);
    }
    if ((stat.mode & owner_may_write) != 0) {
      fail(errc::io,
           "cannot write to {}: permission denied by a lock or an access list. `{}` shows them, and `{}` lifts a lock",
           path, escape::command({"ls", "-ldeO", path}), escape::command({"chflags", "nouchg", path}));
    }
    read_only.push_back(path);
  }
  if (read_only.empty()) return;
  const std::string first = read_only.front();
  read_only.insert(read_only.begin(), {"chmod", "u+w"});
  fail(errc::io, "cannot write to {}: permission denied, since it is read-only. Run `{}` and try again", first,
       escape::command(read_only));
}

}  // namespace rpathfix::journal
