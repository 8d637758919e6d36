#include "env/records/path_index.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/folding.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"

namespace rpathfix::env {
namespace {

/// A hash in the upper half, and a list in the lower.
std::uint64_t entry_for(std::string_view folded, std::size_t list) {
  return std::uint64_t{std::hash<std::string_view>{}(folded)} << 32 | static_cast<std::uint32_t>(list);
}

bool folded_before(std::string_view a, std::string_view b) { return text::compare_folded(a, b) < 0; }

bool leaf_then_path_before(std::string_view a, std::string_view b) {
  const int order = text::compare_folded(path::leaf(a), path::leaf(b));
  return order != 0 ? order < 0 : folded_before(a, b);
}

}  // namespace

void PathIndex::add(std::size_t list, const std::vector<RecordedFile>& files) {
  for (const RecordedFile& file : files) add_path(list, file.path);
}

bool PathIndex::add_json(std::size_t list, std::string_view json) {
  if (text::contains(json, "\\")) return false;

  // With no escapes, strings lie between pairs of quotes. A path is an item of an array, or the value of "_path".
  std::string_view previous;
  for (std::size_t open = json.find('"'); open != std::string_view::npos; open = json.find('"')) {
    const std::size_t close = json.find('"', open + 1);
    if (close == std::string_view::npos) break;
    const std::string_view string = json.substr(open + 1, close - open - 1);
    const bool is_value = text::trim(json.substr(0, open)) == ":";
    json.remove_prefix(close + 1);
    const bool is_key = json.starts_with(':');
    if (is_value ? previous == "_path" || previous == "name" : !is_key) {
      add_path(list, path::normalize(string));
    }
    previous = string;
  }
  return true;
}

void PathIndex::add_path(std::size_t list, std::string_view path) {
  const std::string folded = text::folded(path);
  entries_.insert(entries_.end(), {entry_for(folded, list), entry_for(path::leaf(folded), list)});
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

FileList::FileList(std::vector<RecordedFile> files) : files_(std::move(files)) {
  std::ranges::stable_sort(files_, leaf_then_path_before, &RecordedFile::path);
}

const RecordedFile* FileList::find(std::string_view path) const {
  const auto alike = std::ranges::equal_range(files_, path, leaf_then_path_before, &RecordedFile::path);
  if (alike.empty()) return nullptr;
  const auto exact = std::ranges::find(alike, path, &RecordedFile::path);
  return exact == alike.end() ? &alike.front() : &*exact;
}

std::vector<const RecordedFile*> FileList::with_leaf(std::string_view leaf) const {
  const auto leaf_of = [](const RecordedFile& file) { return path::leaf(file.path); };
  std::vector<const RecordedFile*> found;
  for (const RecordedFile& file : std::ranges::equal_range(files_, leaf, folded_before, leaf_of)) {
    found.push_back(&file);
  }
  return found;
}

}  // namespace rpathfix::env
