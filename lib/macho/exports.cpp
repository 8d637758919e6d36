// An export trie spells names along its edges. A node is the size of its entry (zero if no name ends there), the
// entry, a count of edges, and for each edge a piece of a name and the offset of the next node. A library exports far
// more than anyone imports, so names are looked up in the bytes as they are, and never listed.

#include <algorithm>
#include <utility>

#include "base/byte_reader.h"
#include "base/fail.h"
#include "macho/linkedit.h"
#include "macho/symbols.h"

namespace rpathfix::macho {
namespace {

/// Takes the edge that `rest` starts with, removing that piece, and returns the offset of its node.
std::optional<std::uint64_t> follow_edge(ByteReader& node, std::string_view& rest) {
  for (int edges = node.u8(); edges > 0; --edges) {
    // A piece is a few bytes, and nearly always differs in the first, so library calls would cost more than this.
    std::size_t length = 0;
    bool matches = true;
    for (char c = static_cast<char>(node.u8()); c != '\0'; c = static_cast<char>(node.u8()), ++length) {
      matches = matches && length < rest.size() && rest[length] == c;
    }
    const std::uint64_t child = node.uleb();
    if (matches) {
      rest.remove_prefix(length);
      return child;
    }
  }
  return std::nullopt;
}

std::optional<std::string_view> find_trie_entry(std::string_view trie, std::string_view name) {
  const ByteReader root(trie, "the export trie");
  // An edge may spell nothing, so the name does not bound the walk. But only a loop reads a byte twice.
  std::uint64_t bytes_read = 0;
  for (std::uint64_t offset = 0; bytes_read <= trie.size();) {
    ByteReader node = root.at(offset);
    const std::string_view entry = node.bytes(node.uleb());
    if (name.empty() && !entry.empty()) return entry;
    const std::optional<std::uint64_t> child = follow_edge(node, name);
    if (!child) return std::nullopt;
    bytes_read += node.offset() - offset;
    offset = *child;
  }
  fail(errc::malformed, "the export trie has a loop");
}

Export decode_trie_entry(std::string_view entry, std::string_view name, const LinkEdit& linkedit) {
  constexpr std::uint64_t weak_definition = 0x04;
  constexpr std::uint64_t reexport = 0x08;
  ByteReader reader(entry, "an entry of the export trie");
  const std::uint64_t flags = reader.uleb();
  Export found = {.weak_definition = (flags & weak_definition) != 0};
  if ((flags & reexport) == 0) return found;

  const auto ordinal = static_cast<std::int64_t>(reader.uleb());
  if (ordinal <= 0) fail(errc::malformed, "{} is re-exported from no library", name);
  found.reexport_ordinal = linkedit.checked_ordinal(ordinal, name);
  const std::string_view other_name = reader.c_string();
  found.reexported_name = other_name.empty() ? name : other_name;
  return found;
}

std::vector<ExternalSymbol> sorted_definitions(const Source& file, const SliceLayout& slice) {
  std::vector<ExternalSymbol> symbols = read_external_symbols(file, slice);
  std::erase_if(symbols, [](const ExternalSymbol& symbol) { return !symbol.defined; });
  std::ranges::sort(symbols, {}, &ExternalSymbol::name);
  return symbols;
}

std::optional<Export> find_definition(const std::vector<ExternalSymbol>& sorted, std::string_view name) {
  constexpr std::uint16_t weak_definition = 0x80;
  const auto found = std::ranges::lower_bound(sorted, name, {}, &ExternalSymbol::name);
  if (found == sorted.end() || found->name != name) return std::nullopt;
  return Export{.weak_definition = (found->description & weak_definition) != 0};
}

}  // namespace

struct Exports::Table {
  LinkEdit linkedit;
  std::string trie;
  std::vector<ExternalSymbol> definitions;  ///< Only without a trie.
};

Exports::Exports(const Source& file, const SliceLayout& slice) {
  Table table = {.linkedit = linkedit_of(slice)};
  table.trie = read_table(file, slice, table.linkedit.export_trie);
  if (table.trie.empty()) table.definitions = sorted_definitions(file, slice);
  table_ = std::make_shared<const Table>(std::move(table));
}

std::optional<Export> Exports::find(std::string_view name) const {
  if (table_->trie.empty()) return find_definition(table_->definitions, name);
  const std::optional<std::string_view> entry = find_trie_entry(table_->trie, name);
  if (!entry) return std::nullopt;
  return decode_trie_entry(*entry, name, table_->linkedit);
}

}  // namespace rpathfix::macho
