#include <cstdint>
#include <cstdlib>
#include <string>

#include "base/digest.h"
#include "journal/client_record.h"
#include "journal/record.h"
#include "journal/transaction.h"
#include "journal/workspace.h"
#include "support/scratch.h"

namespace rpathfix {
namespace {

/// Syncing would take most of the time.
class UnsyncedWriter final : public fs::Writer {
 public:
  using Writer::Writer;
  void sync(const std::string& /*path*/) override {}
};

/// Fills a folder as the repair of tests/journal/version-1 left it, so that a mutated path finds what it expects.
void furnish(const test::Scratch& mac, const std::string& folder) {
  mac.write(folder + "/libfoo.dylib", "new foo", 0755);
  mac.symlink(folder + "/liblapack.dylib", "libfoo.dylib");
  mac.symlink(folder + "/tool", "other");
}

auto outside_of_the_environment(const test::Scratch& mac) {
  auto files = mac.snapshot();
  std::erase_if(files, [](const auto& file) {
    const auto in = [&](const char* folder) { return file.first.starts_with(folder); };
    return in("/env/") && !in("/env/pkgs/") && !in("/env/conda-meta/") && !in("/env/venv/");
  });
  return files;
}

/// As an interrupted repair, which is undone with the fewest refusals.
void undo_stays_inside(const std::string& json) {
  const test::Scratch mac;
  for (const char* folder : {"/lib", "/env/lib", "/env/bin", "/env/pkgs", "/env/conda-meta", "/env/venv"}) {
    furnish(mac, folder);
  }
  mac.write("/env/venv/pyvenv.cfg", "");
  // One mutation away from "lib".
  mac.symlink("/env/li", "../lib");
  mac.symlink("/env/ib", "pkgs");
  mac.write("/env/conda-meta/rpathfix/pending/journal.json", json);
  mac.write("/env/conda-meta/rpathfix/pending/backups/0", "old foo");
  mac.write("/env/conda-meta/rpathfix/pending/backups/3", "old tool");

  const auto before = outside_of_the_environment(mac);
  const fs::Sysroot sysroot(mac.root());
  UnsyncedWriter writer(sysroot);
  journal::attempt([&] { journal::undo({.sysroot = sysroot, .prefix = "/env", .writer = &writer}); });
  if (outside_of_the_environment(mac) != before) std::abort();
}

}  // namespace
}  // namespace rpathfix

/// A journal is refused with an Error, or else it survives being written again and undoing it harms nothing outside.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rpathfix;
  std::string json(data, data + size);
  // No mutation would get past the checksum, so it is made to fit.
  if (const std::size_t end = json.rfind(R"(,"checksum")"); end != std::string::npos) {
    json.resize(end);
    json += R"(,"checksum":")" + sha256_hex(*memory_source(json)) + "\"}\n";
  }
  journal::attempt([&] { journal::parse_client_record(json, "the entry"); });
  journal::Record record;
  if (!journal::attempt([&] { record = journal::parse_record(json, "the journal"); })) return 0;
  if (journal::parse_record(journal::to_json(record), "the copy") != record) std::abort();
  undo_stays_inside(json);
  return 0;
}
