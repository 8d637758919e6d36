#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "fs/file_view.h"
#include "fs/sysroot.h"

namespace rpathfix::fs {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  /// Fills `into`. Throws `io`, or `changed` if the file ends first, with `name` in the message.
  void read_at(std::uint64_t offset, std::span<char> into, std::string_view name) const;
  /// Writes all of it. Returns an errno, or zero.
  int write(std::string_view bytes) const;

 private:
  int number_ = -1;
};

/// The folder that holds `real_path`, for openat() and its kin. A link on the way from the sysroot
/// is ELOOP, whenever it appeared. A relative path, or one with "..", is EINVAL.
OrErrno<Descriptor> open_parent(const Sysroot& sysroot, std::string_view real_path);

/// open(2) through open_parent(). It follows no link and does not block on a FIFO. A new file is private to its owner.
OrErrno<Descriptor> open_real(const Sysroot& sysroot, std::string_view real_path, int flags);

}  // namespace rpathfix::fs
