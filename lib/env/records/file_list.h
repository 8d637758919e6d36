#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/memo.h"
#include "env/records/package.h"

namespace rpathfix::env {

/// A RecordedFile whose texts lie elsewhere.
struct ListedFile {
  std::string_view path;
  RecordedFile::Type type = RecordedFile::Type::file;
  std::string_view sha256 = {};
  std::string_view sha256_in_prefix = {};
  std::string_view placeholder = {};
  RecordedFile::Mode mode = RecordedFile::Mode::text;

  RecordedFile copy() const;
};

/// One package's files, in the record's order. They share one buffer, since a check reads the lists of every package.
/// Threads may share it once it is filled.
class FileList {
 public:
  /// For one range-based loop.
  struct Cursor {
    const FileList* list = nullptr;
    std::size_t position = 0;

    ListedFile operator*() const { return (*list)[position]; }
    void operator++() { ++position; }
    bool operator==(const Cursor&) const = default;
  };

  FileList() = default;
  explicit FileList(const std::vector<RecordedFile>& files);

  /// Makes room for that much text. What is not used costs no memory.
  void reserve(std::size_t bytes) { texts_.reserve(bytes); }
  /// The path is made normal. One that would lead out of the prefix is left out.
  void add(const ListedFile& file);

  std::size_t size() const { return entries_.size(); }
  std::string_view path(std::size_t position) const {
    return {texts_.data() + entries_[position].start, entries_[position].sizes.front()};
  }
  ListedFile operator[](std::size_t position) const;
  Cursor begin() const { return {this, 0}; }
  Cursor end() const { return {this, size()}; }
  std::vector<RecordedFile> copy() const;

  /// Letter case does not count for these two.
  std::optional<RecordedFile> find(std::string_view wanted) const;
  std::vector<RecordedFile> with_leaf(std::string_view leaf) const;

 private:
  struct Entry {
    std::size_t start = 0;
    std::array<std::uint32_t, 4> sizes = {};  ///< Of ListedFile's texts, which follow each other.
    bool has_one_hash = false;                ///< The second is as the first, and is not kept.
    RecordedFile::Type type = RecordedFile::Type::file;
    RecordedFile::Mode mode = RecordedFile::Mode::text;
  };
  using Positions = std::vector<std::size_t>;
  const Positions& by_leaf() const;

  std::string texts_;
  std::vector<Entry> entries_;
  std::unique_ptr<const Lazy<Positions>> by_leaf_ = std::make_unique<const Lazy<Positions>>();
};

}  // namespace rpathfix::env
