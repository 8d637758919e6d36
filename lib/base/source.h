#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rpathfix {

/// Bytes that are read a piece at a time, so that a huge library never sits in memory. Threads may share one.
class Source {
 public:
  virtual ~Source() = default;

  virtual std::uint64_t size() const = 0;

  /// Fills `into`. Throws `malformed` for a range past the end, and `io` when the disk fails.
  void read_into(std::uint64_t offset, std::span<char> into) const;
  /// The range is checked before any memory is taken for it.
  std::string read(std::uint64_t offset, std::uint64_t length) const;
  /// Passes a range to `use` in order, in chunks whose size is a multiple of 64 KiB, but for the last.
  void for_each_chunk(std::uint64_t offset, std::uint64_t length,
                      const std::function<void(std::string_view)>& use) const;

 private:
  /// The range is known to lie inside the source.
  virtual void fill(std::uint64_t offset, std::span<char> into) const = 0;
};

using SourcePtr = std::shared_ptr<const Source>;

/// For bytes that come only in order. It fills as much of the buffer as it can, and returns how much that was.
using ReadNext = std::function<std::size_t(std::span<char>)>;

SourcePtr memory_source(std::string bytes);

/// A range of another source. Nothing is copied.
SourcePtr range_source(SourcePtr whole, std::uint64_t offset, std::uint64_t length);

/// Bytes that are made when they are first read. `make` must give that many.
SourcePtr deferred_source(std::uint64_t size, std::function<std::string()> make);

/// The parts end to end. An edited file is new headers joined to ranges of the old file.
SourcePtr joined_source(std::vector<SourcePtr> parts);

}  // namespace rpathfix
