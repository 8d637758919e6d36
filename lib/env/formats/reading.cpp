#include "env/formats/reading.h"

#include <unordered_set>

#include "base/fail.h"
#include "base/path.h"
#include "base/text.h"

namespace rpathfix::env {

std::string read_text(const fs::Disk& disk, const std::string& path) {
  try {
    return disk.read(path).value_or("");
  } catch (const Error& error) {
    rethrow_if_read_failed(error);
    return {};
  }
}

Json read_json(const fs::Disk& disk, const std::string& path) { return Json::parse_or_null(read_text(disk, path)); }

std::vector<std::string> paths_in(const fs::Disk& disk, const std::string& folder, std::string_view suffix) {
  std::vector<std::string> paths;
  for (const fs::Entry& entry : disk.list(folder)) {
    if (!entry.name.starts_with('.') && entry.name.ends_with(suffix)) paths.push_back(path::join(folder, entry.name));
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> real_folders(const fs::Disk& disk, const std::vector<std::string>& paths) {
  std::vector<std::string> folders;
  std::unordered_set<fs::FileId, fs::FileIdHash> seen;
  for (const std::string& path : paths) {
    const fs::Resolved& real = disk.resolve(path);
    if (!real.is_folder()) continue;
    const fs::OrErrno<fs::Stat>& found = disk.stat(real.path);
    if (found && seen.insert(found.value.id).second) folders.push_back(real.path);
  }
  return folders;
}

std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  for (line = text::trim(line); !line.empty(); line = text::trim(line.substr(words.back().size()))) {
    words.push_back(line.substr(0, line.find_first_of(" \t")));
  }
  return words;
}

std::string_view unquote(std::string_view text) {
  text = text::trim(text);
  const bool quoted = text.size() >= 2 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace rpathfix::env
