#include "fs/attributes.h"

#include <array>
#include <cerrno>
#include <string_view>

#ifdef __APPLE__
#include <copyfile.h>
#include <sys/stat.h>

#include <memory>

// From <sys/xattr.h>, which the headers that we check the source against off a Mac lack.
extern "C" ssize_t getxattr(const char* path, const char* name, void* value, size_t size, u_int32_t position,
                            int options);
#else
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/xattr.h>

#include <algorithm>
#include <string>

#include "base/text.h"
#endif

namespace rpathfix::fs {

namespace {

/// Whether an attribute that could not be set is no loss: the system keeps it for itself, or the disk has none.
bool may_be_left_out(std::string_view name, int error) {
  const bool is_the_systems = name.starts_with("com.apple.") || name.starts_with("security.");
  return error == ENOTSUP || (is_the_systems && (error == EPERM || error == EACCES));
}

}  // namespace

#ifdef __APPLE__

namespace {

/// Left to itself, fcopyfile fails for any attribute that it may not set, such as com.apple.macl, and goes on working
/// until errno is another. So each failure is judged as it happens, and `first_error` takes one that counts.
int on_progress(int /*what*/, int stage, copyfile_state_t state, const char* /*from*/, const char* /*to*/,
                void* first_error) {
  if (stage != COPYFILE_ERR) return COPYFILE_CONTINUE;
  const int error = errno;
  const char* known = nullptr;
  ::copyfile_state_get(state, COPYFILE_STATE_XATTRNAME, static_cast<void*>(&known));
  const std::string_view name = known == nullptr ? "" : known;
  // The kernel marks a file as quarantined by itself, and that failure sets no errno.
  if (name == "com.apple.quarantine" || may_be_left_out(name, error)) return COPYFILE_SKIP;
  *static_cast<int*>(first_error) = error;
  return COPYFILE_QUIT;
}

int copy_part(const Descriptor& from, const Descriptor& to, copyfile_flags_t part) {
  const std::unique_ptr<_copyfile_state, int (*)(copyfile_state_t)> state(::copyfile_state_alloc(),
                                                                          ::copyfile_state_free);
  if (state == nullptr) return ENOMEM;
  int first_error = 0;
  ::copyfile_state_set(state.get(), COPYFILE_STATE_STATUS_CB, reinterpret_cast<const void*>(&on_progress));
  ::copyfile_state_set(state.get(), COPYFILE_STATE_STATUS_CTX, &first_error);
  if (::fcopyfile(from.get(), to.get(), state.get(), part) == 0) return 0;
  return first_error != 0 ? first_error : errno == ENOTSUP ? 0 : errno;
}

}  // namespace

int copy_attributes(const Descriptor& from, const Descriptor& to) {
  struct stat old{};
  if (::fstat(from.get(), &old) != 0) return errno;
  const std::uint32_t flags = old.st_flags & (UF_NODUMP | UF_HIDDEN);
  if (flags != 0 && ::fchflags(to.get(), flags) != 0 && errno != ENOTSUP) return errno;
  // An access list goes last, since it may take away the permission to set the others.
  if (const int error = copy_part(from, to, COPYFILE_XATTR)) return error;
  return copy_part(from, to, COPYFILE_ACL);
}

#else

namespace {

/// Linux's bound on the list of names, and on each value.
constexpr std::size_t attribute_bytes = 65536;

int copy_attribute(const Descriptor& from, const Descriptor& to, const std::string& name) {
  std::string value(attribute_bytes, '\0');
  const ssize_t size = ::fgetxattr(from.get(), name.c_str(), value.data(), value.size());
  if (size >= 0 && ::fsetxattr(to.get(), name.c_str(), value.data(), size, 0) == 0) return 0;
  return may_be_left_out(name, errno) ? 0 : errno;
}

int copy_flags(const Descriptor& from, const Descriptor& to) {
  constexpr int users_flags = FS_NODUMP_FL | FS_NOATIME_FL | FS_SYNC_FL;
  int old = 0;
  int flags = 0;
  if (::ioctl(from.get(), FS_IOC_GETFLAGS, &old) != 0 || (old & users_flags) == 0) return 0;
  if (::ioctl(to.get(), FS_IOC_GETFLAGS, &flags) != 0) return 0;
  flags |= old & users_flags;
  return ::ioctl(to.get(), FS_IOC_SETFLAGS, &flags) == 0 || errno == ENOTSUP ? 0 : errno;
}

}  // namespace

int copy_attributes(const Descriptor& from, const Descriptor& to) {
  if (const int error = copy_flags(from, to)) return error;
  std::string list(attribute_bytes, '\0');
  const ssize_t size = ::flistxattr(from.get(), list.data(), list.size());
  if (size < 0) return errno == ENOTSUP ? 0 : errno;
  list.resize(size);

  std::vector<std::string_view> names = text::split(list, '\0');
  std::erase(names, "");
  // An access list goes last, since it may take away the permission to set the others.
  std::ranges::partition(names, [](std::string_view name) { return !name.starts_with("system."); });
  for (const std::string_view name : names) {
    if (const int error = copy_attribute(from, to, std::string(name)); error != 0) return error;
  }
  return 0;
}

#endif

std::string read_quarantine(const HostPath& path) {
  std::array<char, 1024> value{};
#ifdef __APPLE__
  const ssize_t size = ::getxattr(path.c_str(), "com.apple.quarantine", value.data(), value.size(), 0, 0);
#else
  const ssize_t size = ::lgetxattr(path.c_str(), "user.com.apple.quarantine", value.data(), value.size());
#endif
  return size < 0 ? std::string() : std::string(value.data(), size);
}

}  // namespace rpathfix::fs
