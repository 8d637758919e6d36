#include "base/source.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/memo.h"

namespace rpathfix {
namespace {

constexpr std::uint64_t chunk_bytes = std::uint64_t{128} * 1024;

void check_range(std::uint64_t offset, std::uint64_t length, std::uint64_t size) {
  if (offset > size || length > size - offset) {
    fail(errc::malformed, "{} bytes at offset {} lie past the end, which is at {}", length, offset, size);
  }
}

class MemorySource final : public Source {
 public:
  explicit MemorySource(std::string bytes) : bytes_(std::move(bytes)) {}
  std::uint64_t size() const override { return bytes_.size(); }

 private:
  void fill(std::uint64_t offset, std::span<char> into) const override {
    bytes_.copy(into.data(), into.size(), offset);
  }
  std::string bytes_;
};

class DeferredSource final : public Source {
 public:
  DeferredSource(std::uint64_t size, std::function<std::string()> make) : size_(size), make_(std::move(make)) {}
  std::uint64_t size() const override { return size_; }

 private:
  void fill(std::uint64_t offset, std::span<char> into) const override {
    bytes_.get(make_).copy(into.data(), into.size(), offset);
  }
  std::uint64_t size_;
  std::function<std::string()> make_;
  Lazy<std::string> bytes_;
};

class RangeSource final : public Source {
 public:
  RangeSource(SourcePtr whole, std::uint64_t offset, std::uint64_t length)
      : whole_(std::move(whole)), offset_(offset), length_(length) {}
  std::uint64_t size() const override { return length_; }

 private:
  void fill(std::uint64_t offset, std::span<char> into) const override { whole_->read_into(offset_ + offset, into); }
  SourcePtr whole_;
  std::uint64_t offset_;
  std::uint64_t length_;
};

class JoinedSource final : public Source {
 public:
  explicit JoinedSource(std::vector<SourcePtr> parts) : parts_(std::move(parts)) {
    for (const SourcePtr& part : parts_) ends_.push_back(size() + part->size());
  }
  std::uint64_t size() const override { return ends_.empty() ? 0 : ends_.back(); }

 private:
  void fill(std::uint64_t offset, std::span<char> into) const override {
    for (std::size_t i = std::ranges::upper_bound(ends_, offset) - ends_.begin(); !into.empty(); ++i) {
      const std::uint64_t length = std::min<std::uint64_t>(into.size(), ends_[i] - offset);
      parts_[i]->read_into(offset - (ends_[i] - parts_[i]->size()), into.first(length));
      into = into.subspan(length);
      offset += length;
    }
  }
  std::vector<SourcePtr> parts_;
  std::vector<std::uint64_t> ends_;
};

}  // namespace

void Source::read_into(std::uint64_t offset, std::span<char> into) const {
  check_range(offset, into.size(), size());
  if (!into.empty()) fill(offset, into);
}

std::string Source::read(std::uint64_t offset, std::uint64_t length) const {
  check_range(offset, length, size());
  std::string bytes(length, '\0');
  read_into(offset, bytes);
  return bytes;
}

void Source::for_each_chunk(std::uint64_t offset, std::uint64_t length,
                            const std::function<void(std::string_view)>& use) const {
  check_range(offset, length, size());
  std::string chunk;
  for (std::uint64_t done = 0; done < length; done += chunk.size()) {
    chunk.resize(std::min(chunk_bytes, length - done));
    fill(offset + done, chunk);
    use(chunk);
  }
}

SourcePtr memory_source(std::string bytes) { return std::make_shared<MemorySource>(std::move(bytes)); }

SourcePtr deferred_source(std::uint64_t size, std::function<std::string()> make) {
  return std::make_shared<DeferredSource>(size, std::move(make));
}

SourcePtr range_source(SourcePtr whole, std::uint64_t offset, std::uint64_t length) {
  check_range(offset, length, whole->size());
  return std::make_shared<RangeSource>(std::move(whole), offset, length);
}

SourcePtr joined_source(std::vector<SourcePtr> parts) { return std::make_shared<JoinedSource>(std::move(parts)); }

}  // namespace rpathfix
