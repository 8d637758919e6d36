#include "env/records/file_list.h"

#include <algorithm>
#include <numeric>

#include "base/folding.h"
#include "base/path.h"
#include "base/text.h"

namespace rpathfix::env {
namespace {

/// True of nearly every path, and then it is both normal and contained.
bool is_plain_path(std::string_view path) {
  if (path.empty() || path.front() == '/' || path.front() == '.' || path.back() == '/') return false;
  // With no early exit, the compiler tests many bytes at once.
  unsigned char is_odd = 0;
  for (std::size_t i = 1; i < path.size(); ++i) {
    const unsigned follows_slash = path[i - 1] == '/' ? 1U : 0U;
    is_odd |= (follows_slash & (path[i] == '/' || path[i] == '.' ? 1U : 0U)) | (path[i] == '\0' ? 1U : 0U);
  }
  return is_odd == 0 && path.front() != '\0';
}

bool folded_before(std::string_view a, std::string_view b) { return text::compare_folded(a, b) < 0; }

bool leaf_then_path_before(std::string_view a, std::string_view b) {
  const int order = text::compare_folded(path::leaf(a), path::leaf(b));
  return order != 0 ? order < 0 : folded_before(a, b);
}

}  // namespace

RecordedFile ListedFile::copy() const {
  return {std::string(path), type, text::lower(sha256), text::lower(sha256_in_prefix), std::string(placeholder), mode};
}

FileList::FileList(const std::vector<RecordedFile>& files) {
  for (const RecordedFile& file : files)
    add({file.path, file.type, file.sha256, file.sha256_in_prefix, file.placeholder, file.mode});
}

void FileList::add(const ListedFile& file) {
  std::string normal;
  if (!is_plain_path(file.path)) {
    if (!path::is_contained(file.path)) return;
    normal = path::normalize(file.path);
  }
  Entry& entry = entries_.emplace_back(Entry{.start = texts_.size(),
                                             .has_one_hash = file.sha256_in_prefix == file.sha256,
                                             .type = file.type,
                                             .mode = file.mode});
  const std::array texts = {normal.empty() ? file.path : std::string_view(normal), file.sha256,
                            entry.has_one_hash ? std::string_view() : file.sha256_in_prefix, file.placeholder};
  for (std::size_t i = 0; i < (file.type == RecordedFile::Type::file ? texts.size() : 1); ++i) {
    texts_ += texts[i];
    entry.sizes[i] = static_cast<std::uint32_t>(texts[i].size());
  }
}

ListedFile FileList::operator[](std::size_t position) const {
  const Entry& entry = entries_[position];
  std::array<std::string_view, 4> texts;
  for (std::size_t i = 0, start = entry.start; i < texts.size(); start += entry.sizes[i++])
    texts[i] = {texts_.data() + start, entry.sizes[i]};
  return {texts[0], entry.type, texts[1], texts[entry.has_one_hash ? 1 : 2], texts[3], entry.mode};
}

std::vector<RecordedFile> FileList::copy() const {
  std::vector<RecordedFile> files;
  files.reserve(size());
  for (std::size_t i = 0; i < size(); ++i) files.push_back((*this)[i].copy());
  return files;
}

const FileList::Positions& FileList::by_leaf() const {
  return by_leaf_->get([&] {
    Positions positions(size());
    std::iota(positions.begin(), positions.end(), 0);
    std::ranges::stable_sort(positions, leaf_then_path_before, [&](std::size_t i) { return path(i); });
    return positions;
  });
}

std::optional<RecordedFile> FileList::find(std::string_view wanted) const {
  const auto path_at = [&](std::size_t i) { return path(i); };
  const auto alike = std::ranges::equal_range(by_leaf(), wanted, leaf_then_path_before, path_at);
  if (alike.empty()) return std::nullopt;
  const auto exact = std::ranges::find(alike, wanted, path_at);
  return (*this)[exact == alike.end() ? alike.front() : *exact].copy();
}

std::vector<RecordedFile> FileList::with_leaf(std::string_view leaf) const {
  const auto leaf_at = [&](std::size_t i) { return path::leaf(path(i)); };
  std::vector<RecordedFile> found;
  for (const std::size_t i : std::ranges::equal_range(by_leaf(), leaf, folded_before, leaf_at))
    found.push_back((*this)[i].copy());
  return found;
}

}  // namespace rpathfix::env
