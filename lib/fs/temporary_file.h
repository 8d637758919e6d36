#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "fs/descriptor.h"

namespace rpathfix::fs {

/// Bytes that are too many for memory, in this machine's temporary folder. The file has no name there, so it goes when
/// it is closed, however the process ends. Threads may share it once it is filled.
class TemporaryFile final : public Source {
 public:
  /// Throws `io`, as do the next two. With `jobs` of 1 it starts no thread.
  explicit TemporaryFile(unsigned jobs = 1);
  void append(std::string_view bytes);
  /// Appends all that `read` gives. It is called on this thread, while another writes what it gave before.
  void append_all(const ReadNext& read);

  std::uint64_t size() const override { return size_; }

 private:
  void fill(std::uint64_t offset, std::span<char> into) const override;

  Descriptor file_;
  std::uint64_t size_ = 0;
  unsigned jobs_;
  std::vector<char> being_read_;
  std::vector<char> being_written_;
};

}  // namespace rpathfix::fs
