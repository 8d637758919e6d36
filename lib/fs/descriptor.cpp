#include "fs/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

#include "base/fail.h"
#include "base/path.h"

namespace rpathfix::fs {
namespace {

OrErrno<Descriptor> open_at(int folder, const std::string& name, int flags) {
  Descriptor opened(::openat(folder, name.c_str(), flags | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0600));
  if (opened) return {std::move(opened)};
  // With O_DIRECTORY, a link is reported as "not a directory".
  const int error = errno;
  struct stat info{};
  const bool is_link = ::fstatat(folder, name.c_str(), &info, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(info.st_mode);
  return {.error = error == ENOTDIR && is_link ? ELOOP : error};
}

/// It takes no more than permission to search the folders above.
OrErrno<Descriptor> open_folder(const Sysroot& sysroot, std::string_view real_path) {
#ifdef __APPLE__
  Descriptor folder(::open(sysroot.host_path(real_path).c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW_ANY | O_CLOEXEC));
  const int error = folder ? 0 : errno;
  return {std::move(folder), error};
#else
  constexpr int to_search = O_PATH | O_DIRECTORY;
  OrErrno<Descriptor> folder = open_at(AT_FDCWD, sysroot.host_path("/").c_str(), to_search);
  for (const std::string_view name : path::components(real_path)) {
    if (!folder) break;
    folder = open_at(folder.value.get(), std::string(name), to_search);
  }
  return folder;
#endif
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

void Descriptor::read_at(std::uint64_t offset, std::span<char> into, std::string_view name) const {
  while (!into.empty()) {
    const ssize_t got = ::pread(number_, into.data(), into.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) fail(errc::io, "cannot read {}: {}", name, std::generic_category().message(errno));
    if (got == 0) fail_as_changed(name);
    into = into.subspan(got);
    offset += got;
  }
}

int Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) bytes.remove_prefix(written);
  }
  return 0;
}

OrErrno<Descriptor> open_parent(const Sysroot& sysroot, std::string_view real_path) {
  const bool is_real = real_path == "/" || (path::is_absolute(real_path) && path::is_contained(real_path.substr(1)));
  return is_real ? open_folder(sysroot, path::parent(real_path)) : OrErrno<Descriptor>{.error = EINVAL};
}

OrErrno<Descriptor> open_real(const Sysroot& sysroot, std::string_view real_path, int flags) {
  const OrErrno<Descriptor> folder = open_parent(sysroot, real_path);
  if (!folder) return {.error = folder.error};
  return open_at(folder.value.get(), real_path == "/" ? "." : std::string(path::leaf(real_path)), flags);
}

}  // namespace rpathfix::fs
