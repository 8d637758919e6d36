#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "env/records/package.h"

namespace rpathfix::env {

/// Tells which of many file lists may hold a path or a leaf name, so that only those need be parsed. It keeps a hash
/// of each, and can take them from JSON without parsing it. It may name a list too many, but never one too few.
class PathIndex {
 public:
  void add(std::size_t list, const std::vector<RecordedFile>& files);
  void add(const PathIndex& other);
  void add_path(std::size_t list, std::string_view path);
  /// Skims a record or an info/paths.json for its paths and its package's name. Text with escapes cannot be skimmed:
  /// then it adds nothing, and is false.
  bool add_json(std::size_t list, std::string_view json);
  /// Call this once, after adding and before asking.
  void finish();

  /// In ascending order. Letter case does not count.
  std::vector<std::size_t> lists_with(std::string_view path_or_leaf) const;

 private:
  std::vector<std::uint64_t> entries_;
};

/// One package's files, ordered for look-up. Letter case does not count.
class FileList {
 public:
  explicit FileList(std::vector<RecordedFile> files);

  /// The file with this relative path, or null.
  const RecordedFile* find(std::string_view path) const;
  std::vector<const RecordedFile*> with_leaf(std::string_view leaf) const;

 private:
  std::vector<RecordedFile> files_;
};

}  // namespace rpathfix::env
