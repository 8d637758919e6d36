// A placeholder is long and odd, so conda replaces it wherever it stands. An old prefix is an ordinary path, and may be
// a part of another: /old/lab is in /old/labrador, and /anaconda3 is in ~/anaconda3, where it has been moved to. So it
// counts only where a path starts with it, and it ends at the end of a name.
#include "package/prefix_move.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/fail.h"
#include "base/limits.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/source_search.h"
#include "base/text.h"
#include "package/placeholder.h"

namespace rpathfix::package {
namespace {

bool is_of_name(char c) {
  const char lower = text::lower(c);
  return (lower >= 'a' && lower <= 'z') || text::is_digit(c) || !text::is_ascii(c) || text::contains("_-.+", {&c, 1});
}

/// The first string of a section follows machine code, which may look like anything for a byte or two.
bool follows_code(std::string_view text, std::size_t start) {
  constexpr std::size_t enough = 8;
  const std::string_view before = text.substr(start - std::min(start, enough), std::min(start, enough));
  return std::ranges::any_of(before.substr(before.rfind('\0') + 1), [](unsigned char c) {
    return c >= 0xF8 || (c < ' ' && c != '\t' && c != '\n' && c != '\r');
  });
}

/// A flag may come before it, as in -L/old/lab/lib. A folder, ~ or a variable may not.
bool starts_path(std::string_view text, std::size_t start) {
  std::size_t word = start;
  while (word > 0 && is_of_name(text[word - 1])) --word;
  return word == 0 || !text::contains(word == start ? "~})" : "/$", text.substr(word - 1, 1)) ||
         follows_code(text, start);
}

bool has_folder_at(std::string_view text, std::size_t start, std::string_view folder) {
  const std::size_t end = start + folder.size();
  return text.substr(start).starts_with(folder) && (end == text.size() || !is_of_name(text[end]));
}

bool is_shell_script(std::string_view text) {
  const std::string_view line = text::trim(text.substr(0, text.find('\n')));
  return line.starts_with("#!") ? line.ends_with("sh") || text::contains(line, "sh ") : text::contains(text, "export ");
}

bool is_unquoted(std::string_view text, std::size_t start) {
  const std::string_view before = text.substr(0, start).substr(text.rfind('\n', start) + 1);
  return !before.starts_with('#') && std::ranges::count(before, '"') % 2 == 0 &&
         std::ranges::count(before, '\'') % 2 == 0;
}

/// How many NULs follow a string's own, up to `most`.
std::size_t padding_at(const Source& content, std::uint64_t offset, std::size_t most) {
  const std::string bytes = content.read(offset, std::min<std::uint64_t>(most + 1, content.size() - offset));
  return std::min(bytes.find_first_not_of('\0'), bytes.size()) - 1;
}

}  // namespace

PrefixMove::PrefixMove(std::vector<std::string> old_prefixes, std::string prefix)
    : old_prefixes_(std::move(old_prefixes)), prefix_(std::move(prefix)) {
  std::ranges::stable_sort(old_prefixes_, std::greater(), &std::string::size);
}

std::string_view PrefixMove::old_prefix_at(std::string_view text, std::size_t start) const {
  for (const std::string& old : old_prefixes_) {
    // An environment may have moved into a folder of its old self.
    if (prefix_.size() >= old.size() && has_folder_at(text, start, prefix_)) break;
    if (has_folder_at(text, start, old) && starts_path(text, start)) return old;
  }
  return {};
}

std::string_view PrefixMove::old_prefix_at(const Source& content, std::uint64_t offset) const {
  const std::uint64_t start = offset - std::min<std::uint64_t>(offset, limits::path_bytes);
  const std::uint64_t end = std::min<std::uint64_t>(content.size(), offset + limits::path_bytes);
  return old_prefix_at(content.read(start, end - start), offset - start);
}

std::vector<PrefixMove::Mention> PrefixMove::mentions_in(std::string_view text) const {
  std::vector<Mention> mentions;
  for (std::size_t start = text.find('/'); start != std::string_view::npos;) {
    const std::string_view old = old_prefix_at(text, start);
    if (!old.empty()) mentions.push_back({start, old});
    start = text.find('/', start + std::max<std::size_t>(old.size(), 1));
  }
  return mentions;
}

std::vector<std::uint64_t> PrefixMove::offsets_in(const Source& content) const {
  std::vector<std::uint64_t> offsets;
  for (const std::string& old : old_prefixes_) append(offsets, offsets_of(content, old));
  sort_unique(offsets);
  return offsets;
}

std::string PrefixMove::old_prefix_in(const Source& content) const {
  for (const std::uint64_t offset : offsets_in(content)) {
    if (const std::string_view old = old_prefix_at(content, offset); !old.empty()) return std::string(old);
  }
  return {};
}

std::string PrefixMove::moved_path(std::string_view path) const {
  const std::string_view old = old_prefix_at(path, 0);
  return !old.empty() && path::is_within(path, old) ? prefix_ + std::string(path.substr(old.size())) : std::string();
}

std::vector<edit::Edit> PrefixMove::edits_for(const macho::Image& image) const {
  using Kind = edit::Edit::Kind;
  std::vector<edit::Edit> edits;
  const auto move = [&](Kind kind, const std::string& path) {
    const edit::Edit change = {kind, path, moved_path(path)};
    if (!change.to.empty() && std::ranges::count(edits, change) == 0) edits.push_back(change);
  };
  for (const macho::Slice& slice : image.slices) {
    for (const std::string& rpath : slice.rpaths) {
      // macOS refuses a file that has one twice.
      const std::string moved = moved_path(rpath);
      move(std::ranges::count(slice.rpaths, moved) > 0 ? Kind::delete_rpath : Kind::change_rpath, rpath);
    }
    for (const macho::Dependency& need : slice.dependencies) move(Kind::change_load_path, need.load_path);
    move(Kind::change_install_name, slice.install_name);
  }
  return edits;
}

std::string PrefixMove::replaced(std::string_view text) const {
  std::string result;
  std::size_t done = 0;
  for (const Mention& mention : mentions_in(text)) {
    result.append(text.substr(done, mention.start - done)).append(prefix_);
    done = mention.start + mention.old_prefix.size();
  }
  return result.append(text.substr(done));
}

std::string PrefixMove::moved_text(std::string_view text) const {
  constexpr std::string_view ends_a_string = "\"'`$\\\n\r";
  constexpr std::string_view ends_a_word = " \t()&;|<>*?[]{}#";
  const bool is_shell = prefix_.find_first_of(ends_a_word) != std::string::npos && is_shell_script(text);
  for (const Mention& mention : mentions_in(text)) {
    const bool is_bare_word = is_shell && is_unquoted(text, mention.start);
    for (const char c : prefix_) {
      const std::string_view one(&c, 1);
      const bool is_special = text::contains(ends_a_string, one) || (is_bare_word && text::contains(ends_a_word, one));
      if (is_special && !text::contains(mention.old_prefix, one))
        fail(errc::bad_option, "a script would not take the {} in the new path as a part of it",
             c == ' ' ? "space" : one);
    }
  }
  return with_runnable_shebang(replaced(text), prefix_);
}

SourcePtr PrefixMove::moved_binary(const SourcePtr& content, std::size_t placeholder_size) const {
  std::vector<SourcePtr> parts;
  std::uint64_t done = 0;
  for (const std::uint64_t offset : offsets_in(*content)) {
    if (offset < done || old_prefix_at(*content, offset).empty()) continue;
    const std::optional<std::string> string = c_string_at(*content, offset);
    if (!string) fail(errc::no_room, "the old path stands in a string that has no end");
    std::string moved = replaced(*string);
    const std::size_t growth = moved.size() - std::min(moved.size(), string->size());
    if (growth > 0 &&
        (prefix_.size() > placeholder_size || padding_at(*content, offset + string->size(), growth) < growth))
      fail(errc::no_room, "the new path is longer than the room that the old one had");
    moved.resize(string->size() + growth, '\0');
    parts.push_back(range_source(content, done, offset - done));
    done = offset + moved.size();
    parts.push_back(memory_source(std::move(moved)));
  }
  parts.push_back(range_source(content, done, content->size() - done));
  return joined_source(std::move(parts));
}

}  // namespace rpathfix::package
