#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/source.h"
#include "fs/sysroot.h"

namespace rpathfix::fs {

/// The one seam through which the disk is written. Tests override it to inject faults.
///
/// Every path is a real Mac path. No link is followed in any name of it, even one that appears meanwhile. A failure
/// throws `io`, naming the path and the cause. Nothing is sure to survive a power cut before sync().
///
/// A `model` is the file or link that a new one stands in for, and lends it its owner and extended attributes. Where
/// there is none, the owner is the folder's, so `sudo` leaves nothing that the user cannot change. Only root can give
/// a file away: for anyone else just the group is kept, and a setuid or setgid file that would change hands is refused.
class Writer {
 public:
  explicit Writer(Sysroot sysroot) : sysroot_(std::move(sysroot)) {}
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  virtual ~Writer() = default;

  /// Makes a new file; the name must be free. A failure may leave part of it. `model` may be "".
  virtual void make_file(const std::string& path, const Source& content, std::uint32_t mode, const std::string& model);
  virtual void make_link(const std::string& path, const std::string& target, const std::string& model);
  /// The new folder has the mode of the one that holds it.
  virtual void make_folder(const std::string& path);

  /// Adds all of `text`, or none, to a regular file that has no other hard link.
  virtual void append(const std::string& path, std::string_view text);
  /// Replaces `to` in one step.
  virtual void rename(const std::string& from, const std::string& to);
  /// Exchanges two names in one step, or is false if one is gone. On a disk that cannot, this is rename().
  virtual bool exchange(const std::string& from, const std::string& to);
  /// Is false if `to` is taken or `from` is gone. On a disk that cannot tell in the same step, this is rename().
  virtual bool rename_if_free(const std::string& from, const std::string& to);
  /// Of a file or a link, in nanoseconds since 1970. A disk that does not allow it is no failure.
  virtual void set_mtime(const std::string& path, std::int64_t mtime);
  /// Removes a file, a link or an empty folder. A name that is already gone is no failure.
  virtual void remove(const std::string& path);
  /// Waits until a file's content, or a folder's names, are on the medium itself.
  virtual void sync(const std::string& path);

  /// The errno with which this user would be refused a write to a file or in a folder, or zero.
  int write_error(const std::string& path) const;

 private:
  Sysroot sysroot_;
};

}  // namespace rpathfix::fs
