#include "fs/disk_view.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include <boost/filesystem/operations.hpp>

#include "base/fail.h"
#include "base/path.h"
#include "fs/attributes.h"
#include "fs/descriptor.h"

namespace rpathfix::fs {
namespace {

namespace bfs = boost::filesystem;

constexpr int for_reading = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;

/// Passes on an errno that is a fact about the path, and throws for any other.
int fact_or_fail(int error, const std::string& path) {
  constexpr std::array facts = {0, ENOENT, ENOTDIR, EISDIR, ELOOP, ENAMETOOLONG, EILSEQ, EINVAL};
  if (is_denial(error) || std::ranges::count(facts, error) > 0) return error;
  fail(errc::io, "cannot read {}: {}", path, std::generic_category().message(error));
}

std::int64_t mtime_of(const struct stat& info) {
#ifdef __APPLE__
  const timespec time = info.st_mtimespec;
#else
  const timespec time = info.st_mtim;
#endif
  // Unsigned, since a disk may hold a date that does not fit.
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
}

FileType type_of(mode_t mode) {
  if (S_ISREG(mode)) return FileType::regular;
  if (S_ISDIR(mode)) return FileType::folder;
  return S_ISLNK(mode) ? FileType::link : FileType::other;
}

class OpenFile final : public Source {
 public:
  OpenFile(Descriptor file, std::uint64_t size, std::string path)
      : file_(std::move(file)), size_(size), path_(std::move(path)) {}

  std::uint64_t size() const override { return size_; }

 private:
  void fill(std::uint64_t offset, std::span<char> into) const override { file_.read_at(offset, into, path_); }

  Descriptor file_;
  std::uint64_t size_;
  std::string path_;
};

class DiskView final : public FileView {
 public:
  explicit DiskView(Sysroot sysroot) : sysroot_(std::move(sysroot)) {}

  OrErrno<Stat> lstat(const std::string& path) const override {
    struct stat info{};
    if (::lstat(sysroot_.host_path(path).c_str(), &info) != 0) return {.error = fact_or_fail(errno, path)};
    return {{.type = type_of(info.st_mode),
             .id = {static_cast<std::uint64_t>(info.st_dev), info.st_ino},
             .size = static_cast<std::uint64_t>(info.st_size),
             .mode = info.st_mode & 07777U,
             .mtime = mtime_of(info),
             .is_own = info.st_uid == ::geteuid()}};
  }

  OrErrno<std::string> readlink(const std::string& path) const override {
    boost::system::error_code error;
    const bfs::path target = bfs::read_symlink(sysroot_.host_path(path).c_str(), error);
    return {target.string(), fact_or_fail(error.value(), path)};
  }

  OrErrno<std::vector<Entry>> list(const std::string& folder) const override {
    // Boost's iterator makes two more system calls for each folder, and a whole path for each entry.
    const auto close = [](DIR* opened) { ::closedir(opened); };
    const std::unique_ptr<DIR, decltype(close)> listing(::opendir(sysroot_.host_path(folder).c_str()), close);
    std::vector<Entry> entries;
    while (listing) {
      errno = 0;
      const dirent* entry = ::readdir(listing.get());  // NOLINT(concurrency-mt-unsafe): this stream is not shared
      if (entry == nullptr) break;
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") continue;
      // The type that comes with the listing saves a system call for each entry. Some file systems give none.
      entries.push_back({std::string(name), entry->d_type == DT_UNKNOWN
                                                ? lstat(path::join(folder, name)).value.type
                                                : type_of(static_cast<mode_t>(DTTOIF(entry->d_type)))});
    }
    const int error = errno;
    return {std::move(entries), fact_or_fail(error, folder)};
  }

  OrErrno<SourcePtr> open(const std::string& path) const override {
    const HostPath host_path = sysroot_.host_path(path);
    Descriptor file(::open(host_path.c_str(), for_reading));
    struct stat info{};
    if (!file || ::fstat(file.get(), &info) != 0) return {.error = fact_or_fail(errno, path)};
    if (!S_ISREG(info.st_mode)) return {.error = EINVAL};
    return {std::make_shared<OpenFile>(std::move(file), info.st_size, path)};
  }

  /// The kernel's walk down a long path costs more than the read, so the folder is opened once.
  std::vector<OrErrno<std::string>> first_bytes(std::span<const std::string> paths) const override {
    const int folder = paths.size() < 3 ? -1
                                        : ::open(sysroot_.host_path(path::parent(paths.front())).c_str(),
                                                 O_RDONLY | O_CLOEXEC | O_DIRECTORY);
    if (folder < 0) return FileView::first_bytes(paths);
    const Descriptor closer(folder);
    std::vector<OrErrno<std::string>> starts(paths.size());
    for (std::size_t i = 0; i < paths.size(); ++i) {
      std::string& bytes = starts[i].value;
      bytes.resize(first_bytes_size);
      const Descriptor file(::openat(folder, paths[i].c_str() + paths[i].rfind('/') + 1, for_reading));
      const ssize_t got = file ? ::pread(file.get(), bytes.data(), bytes.size(), 0) : -1;
      starts[i].error = got < 0 ? fact_or_fail(errno, paths[i]) : 0;
      bytes.resize(std::max<ssize_t>(got, 0));
    }
    return starts;
  }

  std::string quarantine(const std::string& path) const override { return read_quarantine(sysroot_.host_path(path)); }

 private:
  Sysroot sysroot_;
};

}  // namespace

std::shared_ptr<const FileView> disk_view(Sysroot sysroot) { return std::make_shared<DiskView>(std::move(sysroot)); }

}  // namespace rpathfix::fs
