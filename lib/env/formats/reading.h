#pragma once

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "env/formats/json.h"
#include "fs/disk.h"

/// Forgiving ways to read the small files that describe an environment.
namespace rpathfix::env {

/// A file's content, or "" if it is absent, may not be read, or is over the limit.
std::string read_text(const fs::Disk& disk, const std::string& path);

/// A file's JSON, or null.
Json read_json(const fs::Disk& disk, const std::string& path);

/// The paths in `folder` whose names end in `suffix`, in byte order, without hidden ones such as AppleDouble files.
std::vector<std::string> paths_in(const fs::Disk& disk, const std::string& folder, std::string_view suffix = {});

/// The real paths of those that are folders, in the order given. Of several paths to one folder, the first counts.
std::vector<std::string> real_folders(const fs::Disk& disk, const std::vector<std::string>& paths);

/// The lines of a text, for one range-based loop. They are found as they are needed, since a list of them could take
/// sixteen times the memory of the text.
class LinesOf {
 public:
  explicit LinesOf(std::string_view text) : rest_(text), line_(text.substr(0, text.find('\n'))) {}

  LinesOf begin() const { return *this; }
  static std::default_sentinel_t end() { return {}; }
  bool operator==(std::default_sentinel_t /*end*/) const { return rest_.empty(); }
  std::string_view operator*() const { return line_; }
  void operator++() { *this = LinesOf(rest_.substr(std::min(line_.size() + 1, rest_.size()))); }

 private:
  std::string_view rest_;
  std::string_view line_;
};

/// The pieces between spaces and tabs.
std::vector<std::string_view> words_of(std::string_view line);

/// Trimmed, and without one pair of quotes round it.
std::string_view unquote(std::string_view text);

template <typename Range>
bool is_one_of(std::string_view word, const Range& words) {
  return std::ranges::find(words, word) != std::ranges::end(words);
}

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace rpathfix::env
