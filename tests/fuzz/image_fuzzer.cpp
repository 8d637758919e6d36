// Any bytes get a description from read_image(), and either symbols or an Error from the symbol readers.

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "macho/image.h"
#include "macho/listing.h"
#include "macho/symbols.h"
#include "rpathfix/error.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rpathfix;
  const SourcePtr file = memory_source(std::string(data, data + size));
  for (const macho::Slice& slice : macho::read_image(*file).slices) {
    const macho::SliceLayout& layout = slice.layout;
    if (layout.offset > size || layout.size > size - layout.offset) std::abort();
    // What passed the bounds check must be fit for LIEF.
    if (layout.damage && layout.damage->kind == macho::Damage::Kind::commands && !layout.commands.empty()) std::abort();

    const auto attempt = [](const auto& read) {
      try {
        read();
      } catch (const Error& error) {
        if (error.code() != "malformed" && error.code() != "limit") throw;
      }
    };
    attempt([&] { macho::read_imports(*file, layout); });
    if (!layout.damage) {
      macho::list_commands_of(slice);
      attempt([&] { macho::list_symbols_of(*file, slice); });
    }
    attempt([&] {
      const macho::Exports exports(*file, layout);
      for (const char* name : {"", "_f", "_main", "_dgemm_", "_inline"}) exports.find(name);
    });
  }
  return 0;
}
