#pragma once

#include <cstdint>
#include <string_view>

#include "base/source.h"
#include "fs/descriptor.h"

namespace rpathfix::fs {

/// Bytes that are too many for memory, in this machine's temporary folder. The file has no name there, so it goes when
/// it is closed, however the process ends. Threads may share it once it is filled.
class TemporaryFile final : public Source {
 public:
  /// Both throw `io`.
  TemporaryFile();
  void append(std::string_view bytes);

  std::uint64_t size() const override { return size_; }

 private:
  void fill(std::uint64_t offset, std::span<char> into) const override;

  Descriptor file_;
  std::uint64_t size_ = 0;
};

}  // namespace rpathfix::fs
