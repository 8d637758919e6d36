#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "edit/editor.h"
#include "macho/image.h"

namespace rpathfix::package {

/// Writes an environment's new prefix wherever an old one stands in the bytes of a file.
class PrefixMove {
 public:
  PrefixMove(std::vector<std::string> old_prefixes, std::string prefix);

  /// The first old prefix that the content names, or "".
  std::string old_prefix_in(const Source& content) const;
  /// A load path or a link's target in its new place, or "" if it has not moved.
  std::string moved_path(std::string_view path) const;

  /// What moves the paths in a binary's load commands.
  std::vector<edit::Edit> edits_for(const macho::Image& image) const;

  /// Throws `bad-option` if a shell or a string would take a character of the new prefix for something else.
  std::string moved_text(std::string_view text) const;
  /// The size stays, and nothing but a string's own tail shifts. A string grows only into the padding that conda left
  /// for a placeholder of that size. Throws `no-room`.
  SourcePtr moved_binary(const SourcePtr& content, std::size_t placeholder_size) const;

 private:
  struct Mention {
    std::size_t start = 0;
    std::string_view old_prefix;
  };
  std::vector<Mention> mentions_in(std::string_view text) const;
  std::vector<std::uint64_t> offsets_in(const Source& content) const;
  std::string_view old_prefix_at(std::string_view text, std::size_t start) const;
  std::string_view old_prefix_at(const Source& content, std::uint64_t offset) const;
  std::string replaced(std::string_view text) const;

  std::vector<std::string> old_prefixes_;  ///< The longest first.
  std::string prefix_;
};

}  // namespace rpathfix::package
