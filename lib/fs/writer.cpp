#include "fs/writer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#ifndef __APPLE__
#include <sys/syscall.h>
#endif

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <optional>
#include <system_error>

#include "base/fail.h"
#include "base/path.h"
#include "fs/attributes.h"
#include "fs/descriptor.h"

namespace rpathfix::fs {
namespace {

using Status = struct stat;

/// One operation on one path: a name in an open folder, and the words for its failure.
class Target {
 public:
  Target(const Sysroot& sysroot, const char* verb, std::string path)
      : verb_(verb), path_(std::move(path)), name_(path::leaf(path_)), folder_(take(open_parent(sysroot, path_))) {}

  int folder() const { return folder_.get(); }
  const char* name() const { return name_.c_str(); }

  Status folder_status() const {
    Status status{};
    check(::fstat(folder(), &status));
    return status;
  }

  [[noreturn]] void refuse(std::string_view cause) const { fail(errc::io, "cannot {} {}: {}", verb_, path_, cause); }
  [[noreturn]] void refuse(int error) const {
    refuse(error == ELOOP ? "that would follow a link" : std::generic_category().message(error));
  }
  /// Takes the result of a system call.
  void check(int result) const {
    if (result != 0) refuse(errno);
  }
  Descriptor take(OrErrno<Descriptor> opened) const {
    if (!opened) refuse(opened.error);
    return std::move(opened.value);
  }

 private:
  const char* verb_;
  std::string path_;
  std::string name_;
  Descriptor folder_;
};

std::optional<Status> status_of(const Sysroot& sysroot, const std::string& path) {
  const OrErrno<Descriptor> folder = open_parent(sysroot, path);
  const std::string name(path::leaf(path));
  Status status{};
  if (!folder || ::fstatat(folder.value.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
  return status;
}

/// Gives something new the owner and group of `model`, as far as this user may, and says whether it has both.
/// `chown` is the system call that suits it.
template <typename Chown>
bool hand_over(const Target& target, const Status& model, const Chown& chown) {
  const auto attempt = [&](uid_t owner) {
    if (chown(owner, model.st_gid) == 0) return true;
    if (errno != EPERM && errno != EINVAL && errno != ENOTSUP) target.refuse(errno);
    return false;
  };
  if (attempt(model.st_uid)) return true;
  attempt(static_cast<uid_t>(-1));
  return false;
}

bool hand_over_open(const Target& target, const Status& model, const Descriptor& file) {
  return hand_over(target, model, [&](uid_t owner, gid_t group) { return ::fchown(file.get(), owner, group); });
}

void write_all(const Target& target, const Descriptor& file, std::string_view bytes) {
  if (const int error = file.write(bytes)) target.refuse(error);
}

#ifdef __APPLE__
constexpr auto rename_with_flags = ::renameatx_np;
constexpr unsigned to_exchange = RENAME_SWAP;
constexpr unsigned if_free = RENAME_EXCL;
#else
int rename_with_flags(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) {
  // glibc has no function for it before 2.28.
  return static_cast<int>(::syscall(SYS_renameat2, from_folder, from, to_folder, to, flags));
}
constexpr unsigned to_exchange = 1U << 1;
constexpr unsigned if_free = 1U << 0;
#endif

bool rename_unless_overtaken(const Sysroot& sysroot, const std::string& from, const std::string& to, unsigned flags) {
  if (open_parent(sysroot, to).error == ENOENT) return false;
  const Target source(sysroot, "move", from);
  const Target target(sysroot, "replace", to);
  int result = rename_with_flags(source.folder(), source.name(), target.folder(), target.name(), flags);
  if (result != 0 && (errno == EINVAL || errno == ENOTSUP || errno == ENOSYS)) {
    result = ::renameat(source.folder(), source.name(), target.folder(), target.name());
  }
  if (result != 0 && errno != ENOENT && errno != EEXIST) target.refuse(errno);
  return result == 0;
}

}  // namespace

void Writer::make_file(const std::string& path, const Source& content, std::uint32_t mode, const std::string& model) {
  const Target target(sysroot_, "write", path);
  const Descriptor file = target.take(open_real(sysroot_, path, O_WRONLY | O_CREAT | O_EXCL));
  content.for_each_chunk(0, content.size(), [&](std::string_view chunk) { write_all(target, file, chunk); });

  // In this order, since writing and changing the owner both clear setuid, and attributes need write permission.
  const std::optional<Status> old = status_of(sysroot_, model);
  if (!hand_over_open(target, old.value_or(target.folder_status()), file) && (mode & (S_ISUID | S_ISGID)) != 0) {
    target.refuse("it is setuid or setgid, and its owner cannot be kept");
  }
  if (old && S_ISREG(old->st_mode)) {
    const int error = copy_attributes(target.take(open_real(sysroot_, model, O_RDONLY)), file);
    if (error != 0) target.refuse(error);
  }
  target.check(::fchmod(file.get(), static_cast<mode_t>(mode)));
}

void Writer::make_link(const std::string& path, const std::string& target, const std::string& model) {
  const Target link(sysroot_, "make the link", path);
  link.check(::symlinkat(target.c_str(), link.folder(), link.name()));
  hand_over(link, status_of(sysroot_, model).value_or(link.folder_status()), [&](uid_t owner, gid_t group) {
    return ::fchownat(link.folder(), link.name(), owner, group, AT_SYMLINK_NOFOLLOW);
  });
#ifdef __APPLE__
  // There a link has a mode, which follows the umask, and only those whom it allows may read the link.
  if (::fchmodat(link.folder(), link.name(), 0755, AT_SYMLINK_NOFOLLOW) != 0 && errno != ENOTSUP && errno != EPERM) {
    link.refuse(errno);
  }
#endif
}

void Writer::make_folder(const std::string& path) {
  const Target target(sysroot_, "make the folder", path);
  const Status parent = target.folder_status();
  const auto mode = static_cast<mode_t>((parent.st_mode & 07777) | S_IRWXU);
  target.check(::mkdirat(target.folder(), target.name(), mode));
  const Descriptor folder = target.take(open_real(sysroot_, path, O_RDONLY | O_DIRECTORY));
  hand_over_open(target, parent, folder);
  target.check(::fchmod(folder.get(), mode));
}

void Writer::append(const std::string& path, std::string_view text) {
  const Target target(sysroot_, "append to", path);
  const Descriptor file = target.take(open_real(sysroot_, path, O_WRONLY | O_APPEND));
  Status status{};
  target.check(::fstat(file.get(), &status));
  if (!S_ISREG(status.st_mode)) target.refuse("it is not a regular file");
  if (status.st_nlink > 1) target.refuse("that would also change its other hard links");
  try {
    write_all(target, file, text);
  } catch (const Error&) {
    target.check(::ftruncate(file.get(), status.st_size));
    throw;
  }
}

void Writer::rename(const std::string& from, const std::string& to) {
  const Target source(sysroot_, "move", from);
  const Target target(sysroot_, "replace", to);
  target.check(::renameat(source.folder(), source.name(), target.folder(), target.name()));
}

bool Writer::exchange(const std::string& from, const std::string& to) {
  return rename_unless_overtaken(sysroot_, from, to, to_exchange);
}

bool Writer::rename_if_free(const std::string& from, const std::string& to) {
  return rename_unless_overtaken(sysroot_, from, to, if_free);
}

void Writer::set_mtime(const std::string& path, std::int64_t mtime) {
  const Target target(sysroot_, "set the time of", path);
  const std::chrono::nanoseconds whole(mtime);
  const auto seconds = std::chrono::floor<std::chrono::seconds>(whole);
  const std::array<timespec, 2> times = {{{0, UTIME_OMIT}, {seconds.count(), (whole - seconds).count()}}};
  const int result = ::utimensat(target.folder(), target.name(), times.data(), AT_SYMLINK_NOFOLLOW);
  if (result != 0 && errno != EPERM && errno != ENOTSUP) target.refuse(errno);
}

int Writer::write_error(const std::string& path) const {
  const HostPath host_path = sysroot_.host_path(path);
  return ::faccessat(AT_FDCWD, host_path.c_str(), W_OK, AT_EACCESS) == 0 ? 0 : errno;
}

void Writer::remove(const std::string& path) {
  const Target target(sysroot_, "remove", path);
  Status status{};
  if (::fstatat(target.folder(), target.name(), &status, AT_SYMLINK_NOFOLLOW) != 0 && errno == ENOENT) return;
  target.check(::unlinkat(target.folder(), target.name(), S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0));
}

void Writer::sync(const std::string& path) {
  const Target target(sysroot_, "sync", path);
  const Descriptor file = target.take(open_real(sysroot_, path, O_RDONLY));
#ifdef F_FULLFSYNC
  // On a Mac, fsync() stops at the drive's own cache. Network disks have nothing better.
  if (::fcntl(file.get(), F_FULLFSYNC) == 0) return;
  if (errno == EIO || errno == ENOSPC) target.refuse(errno);
#endif
  // Some file systems cannot sync a folder.
  if (::fsync(file.get()) != 0 && errno != EINVAL && errno != ENOTSUP) target.refuse(errno);
}

}  // namespace rpathfix::fs
