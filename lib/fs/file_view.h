#pragma once

#include <cerrno>
#include <compare>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/source.h"

namespace rpathfix::fs {

enum class FileType : std::uint8_t { regular, folder, link, other };

/// Equal for hard links to one file, and different once its content has been replaced.
struct FileId {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  auto operator<=>(const FileId&) const = default;

  /// Of the files that an OverlayView holds in memory.
  static constexpr std::uint64_t overlay_device = ~std::uint64_t{0};
};

struct FileIdHash {
  std::size_t operator()(const FileId& id) const { return std::hash<std::uint64_t>{}(id.inode * 31 + id.device); }
};

struct Stat {
  FileType type = FileType::other;
  FileId id;
  std::uint64_t size = 0;
  std::uint32_t mode = 0;  ///< The permission bits, setuid and setgid included.
  std::int64_t mtime = 0;  ///< In nanoseconds since 1970.
  bool is_own = true;      ///< It belongs to the user who runs this process.

  /// A file that was written, replaced or given another mode is no longer equal. A new hard link to it is no change.
  bool operator==(const Stat&) const = default;
};

struct Entry {
  std::string name;
  FileType type = FileType::other;
};

/// A value, or the errno that prevented it. A missing file is too ordinary here to be an exception.
template <typename Value>
struct OrErrno {
  Value value{};
  int error = 0;
  explicit operator bool() const { return error == 0; }
};

/// Whether an errno means that this user may not do it. macOS's privacy settings refuse with EPERM.
inline bool is_denial(int error) { return error == EACCES || error == EPERM; }

/// The one seam through which the disk is read. Every path is a real Mac path: absolute, in its true letter case,
/// with no link before its last name. Disk turns any other path into one. Threads may share a view.
///
/// An errno that comes back is a fact about the path, which dyld would meet too: it is absent, or may not be read. Any
/// other failure, such as an I/O error or too many open files, throws `io`.
class FileView {
 public:
  virtual ~FileView() = default;

  virtual OrErrno<Stat> lstat(const std::string& path) const = 0;
  virtual OrErrno<std::string> readlink(const std::string& path) const = 0;
  /// In any order.
  virtual OrErrno<std::vector<Entry>> list(const std::string& folder) const = 0;
  /// Opens a regular file and nothing else, so a FIFO cannot block. The source holds a file descriptor.
  virtual OrErrno<SourcePtr> open(const std::string& path) const = 0;

  /// Up to eight bytes from the start of each of some regular files, which all lie directly in one folder. A check
  /// asks this of thousands, so a view may do it faster than through open().
  virtual std::vector<OrErrno<std::string>> first_bytes(std::span<const std::string> paths) const;

  /// The attribute com.apple.quarantine of a file or folder, or "".
  virtual std::string quarantine(const std::string& /*path*/) const { return {}; }

  static constexpr std::size_t first_bytes_size = 8;
};

}  // namespace rpathfix::fs
