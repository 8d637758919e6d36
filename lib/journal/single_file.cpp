#include "journal/single_file.h"

#include <random>
#include <system_error>

#include "base/fail.h"
#include "base/path.h"
#include "fs/writer.h"
#include "journal/replace.h"
#include "journal/workspace.h"
#include "journal/write_access.h"

namespace rpathfix::journal {

void replace_file(const fs::Sysroot& sysroot, const fs::Disk& disk, const std::string& real_path,
                  const FileState& before, const SourcePtr& content) {
  const fs::OrErrno<fs::Stat> old = disk.view()->lstat(real_path);
  if (old.value.type != fs::FileType::regular) {
    fail(errc::io, "cannot replace {}: {}", real_path,
         old ? "it is not a regular file" : std::generic_category().message(old.error));
  }
  const std::string folder(path::parent(real_path));
  std::random_device random;
  const std::string staged = path::join(folder, fmt::format(".rpathfix-{:08x}{:08x}.tmp", random(), random()));

  fs::Writer writer(sysroot);
  try {
    refuse_if_unwritable(writer, disk, {folder});
    writer.make_file(staged, *content, old.value.mode, real_path);
    writer.sync(staged);
    if (!replace_if_unchanged(writer, disk, staged, real_path, before, {.kind = FileState::Kind::file})) {
      fail(errc::changed, "another program changed it just now");
    }
  } catch (const Error& error) {
    attempt([&] { writer.remove(staged); });
    fail(error.code().c_str(), "{} was left as it was: {}", real_path, error.what());
  }
  // The file is whole either way, and an error now would claim that it had not changed.
  attempt([&] { writer.remove(staged); });
  attempt([&] { writer.sync(folder); });
}

void append_to_file(const fs::Sysroot& sysroot, const fs::Disk& disk, const std::string& real_path,
                    std::string_view text) {
  fs::Writer writer(sysroot);
  try {
    if (!disk.view()->lstat(real_path)) writer.make_file(real_path, *memory_source(""), 0644, "");
  } catch (const Error&) {
    if (!disk.view()->lstat(real_path)) throw;  // else another script was quicker
  }
  writer.append(real_path, text);
}

}  // namespace rpathfix::journal
