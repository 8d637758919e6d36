#include "env/records/path_index.h"

#include <algorithm>
#include <functional>

#include "base/folding.h"
#include "base/lists.h"
#include "base/path.h"

namespace rpathfix::env {
namespace {

/// A hash in the upper half, and a list in the lower.
std::uint64_t entry_for(std::string_view folded, std::size_t list) {
  return std::uint64_t{std::hash<std::string_view>{}(folded)} << 32 | static_cast<std::uint32_t>(list);
}

}  // namespace

void PathIndex::add(std::size_t list, const FileList& files) {
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string folded = text::folded(files.path(i));
    entries_.insert(entries_.end(), {entry_for(folded, list), entry_for(path::leaf(folded), list)});
  }
}

void PathIndex::add(const PathIndex& other) { append(entries_, other.entries_); }

void PathIndex::finish() {
  sort_unique(entries_);
  entries_.shrink_to_fit();
}

std::vector<std::size_t> PathIndex::lists_with(std::string_view path_or_leaf) const {
  const auto hash_in = [](std::uint64_t entry) { return entry >> 32; };
  const std::uint64_t hash = hash_in(entry_for(text::folded(path_or_leaf), 0));
  std::vector<std::size_t> lists;
  for (const std::uint64_t entry : std::ranges::equal_range(entries_, hash, {}, hash_in)) {
    lists.push_back(static_cast<std::uint32_t>(entry));
  }
  return lists;
}

}  // namespace rpathfix::env
