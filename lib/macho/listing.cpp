#include "macho/listing.h"

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include <LIEF/MachO/Binary.hpp>
#include <LIEF/MachO/BinaryParser.hpp>
#include <LIEF/MachO/ExportInfo.hpp>
#include <LIEF/MachO/Symbol.hpp>

#include "base/fail.h"
#include "base/text.h"
#include "macho/format.h"
#include "macho/linkedit.h"
#include "macho/quiet_lief.h"
#include "macho/reduced_file.h"

namespace rpathfix::macho {
namespace {

using LiefSymbol = LIEF::MachO::Symbol;

std::vector<std::string> details_of(const LIEF::MachO::LoadCommand& decoded, const Command& command) {
  std::ostringstream all;
  std::ostringstream common;
  all << decoded;
  decoded.LoadCommand::print(common);
  const std::string printed = all.str().substr(common.str().size());
  // A path may hold a line break.
  if (lc::has_string(command.cmd)) return {std::string(text::trim(printed))};
  std::vector<std::string> lines;
  for (const std::string_view line : text::split(printed, '\n')) {
    // What it counts is in a table that it was not given.
    const std::string_view fields = text::trim(line.substr(0, line.find(", #")));
    if (!fields.empty()) lines.emplace_back(fields);
  }
  return lines;
}

ListedCommand listed_command(const SliceLayout& slice, const Command& command) {
  ListedCommand listed{.name = fmt::format("{:#x}", command.cmd), .size = command.size};
  const auto binary =
      LIEF::MachO::BinaryParser::parse(reduced_file(slice, {&command, 1}), LIEF::MachO::ParserConfig::quick());
  if (binary != nullptr && binary->commands().size() == 1) {
    const LIEF::MachO::LoadCommand& decoded = *binary->commands().begin();
    const std::string name = to_string(decoded.command());
    if (!text::contains(name, "UNKNOWN")) listed.name = "LC_" + name;
    listed.details = details_of(decoded, command);
  }
  const auto segment = std::ranges::find(slice.segments, command.offset, &Segment::command_offset);
  if (segment == slice.segments.end()) return listed;
  for (const Section& section : segment->sections) {
    listed.details.push_back(fmt::format("section {}, addr={:#x}, size={:#x}, offset={}, flags={:#x}", section.name,
                                         section.address, section.size, section.offset, section.flags));
  }
  return listed;
}

/// LIEF walks a trie by recursion, and copies the name so far at each node.
void refuse_outsized_trie(std::string_view trie) {
  constexpr std::size_t deepest = 512;
  struct Node {
    std::uint64_t offset;
    std::size_t depth;
    std::uint64_t name_size;
  };
  const ByteReader root(trie, "the export trie");
  std::uint64_t name_bytes = 0;
  std::size_t edges_seen = 0;
  for (std::vector<Node> left(trie.empty() ? 0 : 1); !left.empty();) {
    const Node node = left.back();
    left.pop_back();
    ByteReader reader = root.at(node.offset);
    reader.skip(reader.uleb());
    for (int edges = reader.u8(); edges > 0; --edges) {
      const std::uint64_t name_size = node.name_size + reader.c_string().size();
      left.push_back({reader.uleb(), node.depth + 1, name_size});
      name_bytes += name_size;
      if (node.depth == deepest || ++edges_seen > trie.size() || name_bytes > limits::linkedit_table_bytes)
        fail(errc::limit, "the export trie has a loop, or is too deep or too large to list");
    }
  }
}

/// The slice with only the commands that lead to its symbols, so that LIEF reads no other table.
std::vector<std::uint8_t> file_of_symbols(const Source& file, const SliceLayout& slice) {
  const auto linkedit = std::ranges::find(slice.segments, "__LINKEDIT", &Segment::name);
  std::vector<Command> wanted;
  std::ranges::copy_if(slice.commands, std::back_inserter(wanted), [&](const Command& command) {
    return (linkedit != slice.segments.end() && command.offset == linkedit->command_offset) ||
           command.cmd == lc::symtab || command.cmd == lc::dyld_exports_trie ||
           (command.cmd & ~lc::required) == lc::dyld_info;
  });
  std::vector<std::uint8_t> bytes(slice.size);
  file.read_into(slice.offset, {reinterpret_cast<char*>(bytes.data()), bytes.size()});
  std::ranges::copy(reduced_file(slice, wanted), bytes.begin());
  return bytes;
}

std::string library_at(const Slice& slice, std::uint64_t ordinal) {
  return ordinal == 0 || ordinal > slice.dependencies.size() ? "" : slice.dependencies[ordinal - 1].load_path;
}

void add_listed_symbol(const Slice& slice, const LiefSymbol& symbol, std::map<std::string, ListedSymbol>& imports,
                       std::map<std::string, ListedSymbol>& exports) {
  constexpr unsigned stab_or_external = 0xE1;
  constexpr unsigned weak_reference = 0x40;
  constexpr unsigned weak_definition = 0x80;
  constexpr unsigned two_level = 0x80;
  const bool is_external = (symbol.raw_type() & stab_or_external) == 1;
  if (is_external && symbol.is_external()) {
    const int ordinal = (slice.layout.flags & two_level) != 0 ? symbol.library_ordinal() : 0;
    imports[symbol.name()] = {.library = library_at(slice, ordinal),
                              .weak = (symbol.description() & weak_reference) != 0};
  } else if (is_external) {
    exports.try_emplace(symbol.name(), ListedSymbol{.weak = (symbol.description() & weak_definition) != 0});
  }
  const LIEF::MachO::ExportInfo* info = symbol.export_info();
  if (info == nullptr || info->symbol() != &symbol) return;
  using Flag = LIEF::MachO::ExportInfo::FLAGS;
  exports[symbol.name()] = {.library = info->has(Flag::REEXPORT) ? library_at(slice, info->other()) : "",
                            .weak = info->has(Flag::WEAK_DEFINITION)};
}

std::vector<ListedSymbol> in_order(std::map<std::string, ListedSymbol> by_name) {
  std::vector<ListedSymbol> symbols;
  symbols.reserve(by_name.size());
  for (auto& [name, symbol] : by_name) symbols.push_back({name, std::move(symbol.library), symbol.weak});
  return symbols;
}

}  // namespace

std::vector<ListedCommand> list_commands_of(const Slice& slice) {
  const QuietLief quiet;
  std::vector<ListedCommand> commands;
  commands.reserve(slice.layout.commands.size());
  for (const Command& command : slice.layout.commands) commands.push_back(listed_command(slice.layout, command));
  return commands;
}

ListedSymbols list_symbols_of(const Source& file, const Slice& slice) {
  // LIEF takes damaged tables for short ones, so they pass our bounds checks first.
  read_external_symbols(file, slice.layout);
  refuse_outsized_trie(read_table(file, slice.layout, linkedit_of(slice.layout).export_trie));

  const QuietLief quiet;
  LIEF::MachO::ParserConfig config = LIEF::MachO::ParserConfig::quick();
  config.parse_dyld_exports = true;
  config.parse_overlay = false;
  const auto binary = LIEF::MachO::BinaryParser::parse(file_of_symbols(file, slice.layout), config);
  if (binary == nullptr) fail(errc::malformed, "the symbols cannot be decoded");
  std::map<std::string, ListedSymbol> imports;
  std::map<std::string, ListedSymbol> exports;
  for (const LiefSymbol& symbol : binary->symbols()) add_listed_symbol(slice, symbol, imports, exports);
  return {in_order(std::move(imports)), in_order(std::move(exports))};
}

}  // namespace rpathfix::macho
