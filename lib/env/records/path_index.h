#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "env/records/file_list.h"

namespace rpathfix::env {

/// Tells which of many file lists may hold a path or a leaf name, from a hash of each. It may name a list too many, but
/// never one too few.
class PathIndex {
 public:
  void add(std::size_t list, const FileList& files);
  void add(const PathIndex& other);
  /// Call this once, after adding and before asking.
  void finish();

  /// In ascending order. Letter case does not count.
  std::vector<std::size_t> lists_with(std::string_view path_or_leaf) const;

 private:
  std::vector<std::uint64_t> entries_;
};

}  // namespace rpathfix::env
