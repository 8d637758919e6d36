#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// Small, real Mach-O files, made by clang and a real linker with no Apple SDK. Results are cached in the build folder.
namespace rpathfix::test {

struct Need {
  enum class Kind : std::uint8_t { plain, weak, reexport, upward };
  std::string load_path;
  std::vector<std::string> symbols = {};       ///< Bound when the image loads.
  Kind kind = Kind::plain;                     ///< Every import from a weak library is weak.
  std::vector<std::string> lazy_symbols = {};  ///< Called through stubs.
  std::string compatibility_version = "1.0";
};

/// libSystem is linked after `needs`, unless it is among them. An arm64 file is validly signed, and an x86_64 one is
/// unsigned. Every function returns 0, a program's main included.
struct Spec {
  std::string id = {};  ///< A dylib's install name.
  std::string arch = "arm64";
  std::vector<Need> needs = {};
  std::vector<std::string> rpaths = {};  ///< Repeats are kept.
  std::vector<std::string> exports = {};
  std::vector<std::string> flat = {};          ///< Imports that are looked up at run time.
  std::vector<std::string> weak_imports = {};  ///< Picks among the imports.
  std::vector<std::string> weak_definitions = {};
  std::vector<std::string> environment = {};  ///< LC_DYLD_ENVIRONMENT, as NAME=VALUE.
  std::string platform = "macos";
  std::string minos = "11.0";
  std::string sdk = "11.0";  ///< May be "0.0".
  std::string version = "1.0";
  std::uint32_t padding = 0x400;
  bool chained_fixups = false;
  std::vector<std::string> linker_flags = {};
};

std::string link_program(const Spec& spec = {});
std::string link_dylib(const Spec& spec);
std::string link_bundle(const Spec& spec = {});

/// Makes its __data section a zero-fill one that keeps its offset, as in the wheels of scipy 1.15.
/// Its signature is then stale.
std::string with_zero_fill_section(std::string image);

/// Thin images as one fat file, in this order.
std::string fat(const std::vector<std::string>& slices);

}  // namespace rpathfix::test
