#include "base/source_search.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"

namespace rpathfix {

std::vector<std::uint64_t> offsets_of(const Source& content, std::string_view wanted) {
  std::vector<std::uint64_t> offsets;
  std::string window;
  std::uint64_t start = 0;
  content.for_each_chunk(0, content.size(), [&](std::string_view chunk) {
    window += chunk;
    std::size_t done = 0;
    for (std::size_t at = window.find(wanted); at != std::string::npos; at = window.find(wanted, done)) {
      offsets.push_back(start + at);
      done = at + wanted.size();
    }
    done = std::max(done, window.size() - std::min(window.size(), wanted.size() - 1));
    window.erase(0, done);
    start += done;
  });
  return offsets;
}

std::optional<std::string> c_string_at(const Source& content, std::uint64_t offset) {
  constexpr std::uint64_t step = 1024;
  std::string string;
  for (; offset < content.size() && string.size() < limits::record_bytes; offset += step) {
    const std::string piece = content.read(offset, std::min(step, content.size() - offset));
    const std::size_t end = piece.find('\0');
    string.append(piece, 0, end);
    if (end != std::string::npos) return string;
  }
  return std::nullopt;
}

bool is_text(const Source& content) {
  bool has_nul = content.size() > limits::record_bytes;
  for (std::uint64_t at = 0; at < content.size() && !has_nul; at += limits::mebibyte)
    has_nul =
        text::contains(content.read(at, std::min<std::uint64_t>(limits::mebibyte, content.size() - at)), {"\0", 1});
  return !has_nul;
}

}  // namespace rpathfix
