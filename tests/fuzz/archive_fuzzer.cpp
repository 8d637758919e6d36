// Any archive is refused, or gives files that stay inside their package. Checksums would stop nearly every change, so
// the input is also taken as the members of a sound archive: names and contents, with a NUL after each.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "base/path.h"
#include "base/text.h"
#include "fs/confined_view.h"
#include "package/transaction.h"
#include "rpathfix/error.h"
#include "support/archive_writer.h"

namespace {

void try_archive(const std::string& bytes, const std::string& name) {
  using namespace rpathfix;
  try {
    const package::Unpacked archive =
        package::unpack(*memory_source(bytes), name, std::make_shared<fs::TemporaryFile>(), [] {});
    for (const package::Unpacked::File& file : archive.files) {
      if (!path::is_contained(file.recorded.path)) std::abort();
    }
    const fs::Disk disk(fs::confined_view(nullptr, {}));
    package::lay_over(env::Environment(disk, "/PREFIX"), archive, {});
  } catch (const Error& error) {
    if (error.code() != "malformed" && error.code() != "limit") throw;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rpathfix;
  const std::string input(data, data + size);
  for (const char* name : {"p.conda", "p.tar.bz2", "p.whl", "renamed"}) try_archive(input, name);

  const std::vector<std::string_view> pieces = text::split(input, '\0');
  test::MemberList members;
  for (std::size_t i = 1; i + 1 < pieces.size(); i += 2) {
    const auto type = static_cast<test::Member::Type>(pieces[i].size() % 3);
    if (!pieces[i].empty()) members.push_back({std::string(pieces[i]), std::string(pieces[i + 1]), type});
  }
  const std::string first(pieces.front());
  test::MemberList package = test::info_for(members, {.depends = {"__osx " + first}, .placeholder = "/p"});
  package.insert(package.end(), members.begin(), members.end());
  try_archive(test::packed(package, test::Packing::tar), "p.tar.bz2");
  members.push_back({"p-1.dist-info/WHEEL", "Tag: " + first});
  members.push_back({"p-1.dist-info/METADATA", first});
  std::erase_if(members, [](const test::Member& member) { return member.type == test::Member::Type::hard_link; });
  try_archive(test::packed(members, test::Packing::zip_stored), "p.whl");
  return 0;
}
