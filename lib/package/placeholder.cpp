#include "package/placeholder.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/source_search.h"
#include "base/text.h"

namespace rpathfix::package {
namespace {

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
  return memory_source(
      with_runnable_shebang(text::replace_all(content.read(0, content.size()), placeholder, prefix), prefix));
}

}  // namespace

std::string with_runnable_shebang(std::string script, std::string_view prefix) {
  constexpr std::size_t longest_shebang = 512;
  const std::string line = script.substr(0, script.find('\n'));
  const std::size_t start = line.find_first_not_of(' ', 2);
  const bool runs_from_prefix =
      line.starts_with("#!") && start != std::string::npos && line.compare(start, prefix.size(), prefix) == 0;
  if (!runs_from_prefix || (!text::contains(prefix, " ") && line.size() <= longest_shebang)) return script;
  const std::size_t end = std::min(line.find(' ', start + prefix.size()), line.size());
  return script.replace(0, end,
                        std::string("#!/usr/bin/env ").append(path::leaf(std::string_view(line).substr(0, end))));
}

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
