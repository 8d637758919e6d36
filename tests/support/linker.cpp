// A Spec becomes a Recipe: an assembly file, a text stub for each library, and a linker's arguments. The recipe
// decides the result, so its hash names the cached file.
//
// Linkers refuse some things that tests need, such as the same rpath twice. For those the recipe links a stand-in of
// the same size, patches it afterwards, and has install_name_tool sign the file again.

#include "support/linker.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include <fmt/ranges.h>

#include "support/run.h"
#include "support/scratch.h"

namespace rpathfix::test {
namespace {

using Words = std::vector<std::string>;

constexpr const char* libsystem = "/usr/lib/libSystem.B.dylib";

void add(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

bool lists(const Words& words, const std::string& word) { return std::ranges::find(words, word) != words.end(); }

/// Replaces `from` by `to`, and if `cmd` is not zero, the number of the load command that starts `back` bytes earlier.
struct Patch {
  std::string from;
  std::string to;
  std::uint8_t cmd = 0;
  std::size_t back = 0;
};

auto format_as(const Patch& patch) { return std::tuple(patch.from, patch.to, patch.cmd); }

class Recipe {
 public:
  Recipe(const std::string& kind, const Spec& spec) : spec_(spec), is_program_(kind == "-execute") {
    files_["a.s"] = assembly();
    add_options(kind);
    add_needs();
    add_paths();
    add(arguments_, spec.linker_flags);
  }

  std::string key() const {
    const std::string all = fmt::format("{} {} {} {}", needs_ld64(), files_, arguments_, patches_);
    return fmt::format("{:016x}", std::hash<std::string>{}(all));
  }

  std::string link() const {
    const Scratch work;
    for (const auto& [name, text] : files_) work.write("/" + name, text);
    // An object file with no platform suits every platform.
    output_of({"clang", "-target", spec_.arch + "-apple-none-macho", "-c", work.at("/a.s"), "-o", work.at("/a.o")});

    // The file's name becomes the identifier in its signature.
    const std::filesystem::path image = work.at("/fixture");
    Words line = {needs_ld64() ? cctools("ld") : "ld64.lld", "-o", image, work.at("/a.o")};
    for (const std::string& word : arguments_) line.push_back(files_.contains(word) ? work.root() + "/" + word : word);
    output_of(line);
    if (!patches_.empty()) patch(image);
    return read_file(image);
  }

 private:
  bool is_arm() const { return spec_.arch.starts_with("arm"); }

  /// lld has no upward links, writes two commands for a re-export, and knows few architectures.
  bool needs_ld64() const {
    const auto is_special = [](const Need& need) {
      return need.kind == Need::Kind::upward || need.kind == Need::Kind::reexport;
    };
    return std::ranges::any_of(spec_.needs, is_special) || (spec_.arch != "arm64" && spec_.arch != "x86_64");
  }

  std::string assembly() const {
    Words pointers = spec_.flat;
    Words calls;
    for (const Need& need : spec_.needs) {
      add(pointers, need.symbols);
      add(calls, need.lazy_symbols);
    }
    add(pointers, spec_.weak_definitions);
    std::set<std::string> defined(spec_.exports.begin(), spec_.exports.end());
    defined.insert(spec_.weak_definitions.begin(), spec_.weak_definitions.end());
    if (is_program_) defined.insert("_main");

    std::string text = ".text\n.p2align 2\n";
    const auto each = [&text](const auto& names, const std::string& pattern) {
      for (const std::string& name : names) text += fmt::format(fmt::runtime(pattern), '"' + name + '"');
    };
    each(spec_.weak_imports, ".weak_reference {}\n");
    each(spec_.weak_definitions, ".weak_definition {}\n");
    each(defined, is_arm() ? ".globl {0}\n{0}: mov w0, #0\nret\n" : ".globl {0}\n{0}: xorl %eax, %eax\nret\n");
    text += "never_called:\n";
    each(calls, is_arm() ? "bl {}\n" : "call {}\n");
    text += "ret\n.data\n.p2align 3\n";
    each(pointers, spec_.arch == "i386" ? ".long {}\n" : ".quad {}\n");
    return text;
  }

  void add_options(const std::string& kind) {
    add(arguments_, {kind, "-arch", spec_.arch, "-platform_version", spec_.platform, spec_.minos, spec_.sdk});
    add(arguments_, {"-headerpad", fmt::format("{:#x}", spec_.padding)});
    add(arguments_, {spec_.chained_fixups ? "-fixup_chains" : "-no_fixup_chains"});
    add(arguments_, {is_arm() ? "-adhoc_codesign" : "-no_adhoc_codesign"});
    if (!spec_.flat.empty()) add(arguments_, {"-undefined", "dynamic_lookup"});
    if (kind != "-dylib") return;
    add(arguments_, {"-install_name", spec_.id.empty() ? "@rpath/libfixture.dylib" : spec_.id});
    add(arguments_, {"-compatibility_version", spec_.version, "-current_version", spec_.version});
  }

  void add_needs() {
    std::vector<Need> needs = spec_.needs;
    if (std::ranges::count(needs, libsystem, &Need::load_path) == 0) needs.push_back({.load_path = libsystem});
    std::set<std::string> seen = {spec_.id};
    for (const Need& need : needs) {
      Words symbols = need.symbols;
      add(symbols, need.lazy_symbols);
      std::string name = need.load_path;
      // A linker makes a library weak when all that is imported from it is weak.
      const auto is_weak = [this](const std::string& symbol) { return lists(spec_.weak_imports, symbol); };
      if (need.kind == Need::Kind::plain && !symbols.empty() && std::ranges::all_of(symbols, is_weak)) {
        name = stand_in({.to = name, .cmd = 0x0C, .back = 24});  // LC_LOAD_DYLIB
      } else if (!seen.insert(name).second) {
        name = stand_in({.to = name});
      }
      if (need.load_path == libsystem) symbols.emplace_back("dyld_stub_binder");

      const std::string file = fmt::format("{}.tbd", files_.size());
      files_[file] = stub(name, need.compatibility_version, symbols);
      if (need.kind == Need::Kind::weak) add(arguments_, {"-weak_library"});
      if (need.kind == Need::Kind::reexport) add(arguments_, {"-reexport_library"});
      if (need.kind == Need::Kind::upward) add(arguments_, {"-upward_library"});
      add(arguments_, {file});
    }
  }

  std::string stub(const std::string& install_name, const std::string& version, Words symbols) const {
    const auto quoted = [](const std::string& text) { return fmt::format("{:?}", text); };
    std::ranges::transform(symbols, symbols.begin(), quoted);
    return fmt::format(
        "--- !tapi-tbd\n"
        "tbd-version: 4\n"
        "targets: [ {0}-{1} ]\n"
        "install-name: {2}\n"
        "current-version: {3}\n"
        "compatibility-version: {3}\n"
        "exports:\n"
        "  - targets: [ {0}-{1} ]\n"
        "    symbols: [ {4} ]\n"
        "...\n",
        spec_.arch, spec_.platform == "mac-catalyst" ? "maccatalyst" : spec_.platform, quoted(install_name), version,
        fmt::join(symbols, ", "));
  }

  void add_paths() {
    std::set<std::string> seen = {""};
    for (const std::string& rpath : spec_.rpaths) {
      add(arguments_, {"-rpath", seen.insert(rpath).second ? rpath : stand_in({.to = rpath})});
    }
    for (const std::string& variable : spec_.environment) {
      if (is_program_) {
        add(arguments_, {"-dyld_env", variable});
      } else {
        add(arguments_, {"-rpath", stand_in({.to = variable, .cmd = 0x27, .back = 12})});  // LC_DYLD_ENVIRONMENT
      }
    }
  }

  /// A unique text that takes as much room as `patch.to`, and is replaced by it after linking.
  std::string stand_in(Patch patch) {
    patch.from = fmt::format("{:~>{}x}", patches_.size(), std::max<std::size_t>(patch.to.size(), 3));
    patches_.push_back(std::move(patch));
    return patches_.back().from;
  }

  void patch(const std::filesystem::path& image) const {
    std::string bytes = read_file(image);
    for (Patch patch : patches_) {
      const std::size_t at = bytes.find(patch.from + '\0');
      patch.to.resize(patch.from.size());
      bytes.replace(at, patch.to.size(), patch.to);
      if (patch.cmd != 0) bytes.replace(at - patch.back, 4, {static_cast<char>(patch.cmd), 0, 0, 0});
    }
    write_file(image, bytes);
    if (is_arm()) output_of({cctools("install_name_tool"), "-change", "/nothing", "/nothing", image});
  }

  Spec spec_;
  bool is_program_;
  std::map<std::string, std::string> files_;
  Words arguments_;
  std::vector<Patch> patches_;
};

/// The cached bytes, made on first use. A rename publishes them, so other test processes never see half a file.
std::string cached(const std::string& key, const std::function<std::string()>& make) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const std::filesystem::path file = std::filesystem::path(RPATHFIX_TEST_CACHE) / key;
  if (!std::filesystem::exists(file)) {
    const std::string draft = fmt::format("{}.{}", file.string(), ::getpid());
    std::filesystem::create_directories(file.parent_path());
    write_file(draft, make());
    std::filesystem::rename(draft, file);
  }
  return read_file(file);
}

std::string link_image(const std::string& kind, const Spec& spec) {
  const Recipe recipe(kind, spec);
  return cached(recipe.key(), [&recipe] { return recipe.link(); });
}

void append_big_endian(std::string& bytes, std::size_t number) {
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(number >> shift);
}

}  // namespace

std::string link_program(const Spec& spec) { return link_image("-execute", spec); }

std::string link_dylib(const Spec& spec) { return link_image("-dylib", spec); }

std::string link_bundle(const Spec& spec) { return link_image("-bundle", spec); }

std::string with_zero_fill_section(std::string image) {
  constexpr char thread_local_zerofill = 0x12;
  const std::size_t section = image.find(std::string("__data\0", 7));
  image.replace(section, 12, "__thread_bss").at(section + 64) = thread_local_zerofill;
  return image;
}

// lipo would sort the slices, and refuse two of one architecture.
std::string fat(const std::vector<std::string>& slices) {
  constexpr std::size_t page_bits = 14;
  constexpr std::size_t page = std::size_t{1} << page_bits;
  std::string table = "\xCA\xFE\xBA\xBE";
  append_big_endian(table, slices.size());
  std::string file(page, '\0');
  for (const std::string& slice : slices) {
    file.resize((file.size() + page - 1) / page * page);
    for (const std::size_t at : {7, 6, 5, 4, 11, 10, 9, 8}) table += slice.at(at);  // The CPU type and subtype.
    for (const std::size_t field : {file.size(), slice.size(), page_bits}) append_big_endian(table, field);
    file += slice;
  }
  return file.replace(0, table.size(), table);
}

}  // namespace rpathfix::test
