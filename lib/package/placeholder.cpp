#include "package/placeholder.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"

namespace rpathfix::package {
namespace {

/// Where `wanted` starts, each time. A large library is never in memory whole.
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

/// Whether the placeholder is there in UTF-16 or UTF-32, of either byte order.
bool holds_wide(const Source& content, std::string_view placeholder) {
  const auto holds = [&](std::size_t width) {
    std::string wide;
    for (const char c : placeholder) wide.append(wide.empty() ? 0 : width - 1, '\0') += c;
    return !offsets_of(content, wide).empty();
  };
  return holds(2) || holds(4);
}

/// Each C string keeps its place and its tail, and is padded with NULs, so nothing else in the file moves.
SourcePtr replace_in_binary(const SourcePtr& content, const std::vector<std::uint64_t>& offsets,
                            std::string_view placeholder, std::string_view prefix) {
  if (prefix.size() > placeholder.size()) {
    fail(errc::no_room, "the prefix is longer than the {} bytes that the package left for it", placeholder.size());
  }
  std::vector<SourcePtr> parts;
  std::uint64_t done = 0;
  for (const std::uint64_t offset : offsets) {
    if (offset < done) continue;
    const std::optional<std::string> string = c_string_at(*content, offset);
    if (!string) break;
    std::string replaced = text::replace_all(*string, placeholder, prefix);
    replaced.resize(string->size(), '\0');
    parts.push_back(range_source(content, done, offset - done));
    parts.push_back(memory_source(std::move(replaced)));
    done = offset + string->size();
  }
  parts.push_back(range_source(content, done, content->size() - done));
  return joined_source(std::move(parts));
}

SourcePtr replace_in_text(const Source& content, std::string_view placeholder, std::string_view prefix) {
  if (content.size() > limits::record_bytes) fail(errc::limit, "the file is too large to be text");
  std::string script = content.read(0, content.size());

  // The kernel cannot run an interpreter whose path is very long or holds a space, so conda leaves it to PATH.
  constexpr std::size_t longest_shebang = 512;
  const std::string line = script.substr(0, script.find('\n'));
  const std::size_t start = line.find(placeholder);
  const bool runs_from_prefix = line.starts_with("#!") && start == line.find_first_not_of(' ', 2);
  if (runs_from_prefix && start != std::string::npos &&
      (text::contains(prefix, " ") || text::replace_all(line, placeholder, prefix).size() > longest_shebang)) {
    const std::size_t end = std::min(line.find(' ', start), line.size());
    script.replace(0, end, std::string("#!/usr/bin/env ").append(path::leaf(std::string_view(line).substr(0, end))));
  }
  return memory_source(text::replace_all(script, placeholder, prefix));
}

}  // namespace

SourcePtr replace_utf8_placeholder(const SourcePtr& content, std::string_view placeholder, env::RecordedFile::Mode mode,
                                   std::string_view prefix) {
  if (placeholder.empty()) return content;
  if (placeholder.size() > limits::path_bytes) fail(errc::limit, "the package's placeholder is too long for a path");
  const std::vector<std::uint64_t> offsets = offsets_of(*content, placeholder);
  if (offsets.empty()) return content;
  return mode == env::RecordedFile::Mode::binary ? replace_in_binary(content, offsets, placeholder, prefix)
                                                 : replace_in_text(*content, placeholder, prefix);
}

SourcePtr replace_placeholder(const SourcePtr& content, std::string_view placeholder, env::RecordedFile::Mode mode,
                              std::string_view prefix) {
  SourcePtr replaced = replace_utf8_placeholder(content, placeholder, mode, prefix);
  if (!placeholder.empty() && holds_wide(*content, placeholder)) {
    fail(errc::malformed, "the file holds the prefix in wide characters, which only conda itself can fill in");
  }
  return replaced;
}

}  // namespace rpathfix::package
