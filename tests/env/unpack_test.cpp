#include "package/unpack.h"

#include <random>
#include <stdexcept>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/limits.h"
#include "rpathfix/error.h"
#include "support/archive_writer.h"
#include "support/linker.h"
#include "support/run.h"

namespace rpathfix::package {
namespace {

using test::Member;
using test::Packing;
using testing::HasSubstr;

/// The paths of the files that are kept, or the error.
std::string unpacked_from(const std::string& bytes, const std::string& name) {
  try {
    std::string paths;
    const Unpacked archive = unpack(*memory_source(bytes), name, std::make_shared<fs::TemporaryFile>(), [] {});
    for (const Unpacked::File& file : archive.files) paths += file.recorded.path + " ";
    return paths;
  } catch (const Error& error) {
    return error.code() + ": " + error.what();
  }
}

TEST(Unpack, KeepsOnlyListedLinksAndCode) {
  const test::MemberList listed = {
      {"bin/pen", test::link_program()}, {"bin/nib", "pen", Member::Type::link}, {"share/a", "a"}};
  test::MemberList all = test::info_for(listed, {});
  all.insert(all.end(), listed.begin(), listed.end());
  all.push_back({"info/test/probe", test::link_program()});
  EXPECT_EQ(unpacked_from(test::packed(all, Packing::tar_bz2), "p.tar.bz2"), "bin/pen bin/nib ");
  all.erase(all.begin() + 4);
  EXPECT_THAT(unpacked_from(test::packed(all, Packing::tar_bz2), "p.tar.bz2"),
              HasSubstr("lists share/a, and does not hold"));
}

TEST(Unpack, RefusesAMemberThatWouldBeWrittenElsewhere) {
  for (const test::MemberList& members :
       std::vector<test::MemberList>{{{"../up", ""}},
                                     {{"/etc/passwd", ""}},
                                     {{"a/../../up", ""}},
                                     {{"a", "/etc/passwd", Member::Type::hard_link}}}) {
    EXPECT_THAT(unpacked_from(test::dot_conda(members), "p.conda"), HasSubstr("outside the package"));
  }
  EXPECT_THAT(unpacked_from(test::dot_conda({{"lib", "/etc", Member::Type::link}, {"LIB/passwd", ""}}), "p.conda"),
              HasSubstr("through the link lib"));
}

TEST(Unpack, ACutOrAChangedByteIsNeverAnotherPackage) {
  const test::MemberList files = {{"bin/pen", test::link_program()}};
  const auto content_of = [](const std::string& bytes, const std::string& name) {
    const Unpacked archive = unpack(*memory_source(bytes), name, std::make_shared<fs::TemporaryFile>(), [] {});
    const auto program =
        std::ranges::find_if(archive.files, [](const auto& file) { return file.content->size() > 4096; });
    return program == archive.files.end() ? "" : program->content->read(0, program->content->size());
  };
  std::mt19937 random(15);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases each time
  for (const auto& [name, bytes] : {std::pair{"p.conda", test::dot_conda(files)},
                                    {"p.tar.bz2", test::tar_bz2(files)},
                                    {"p-any.whl", test::wheel(files, {.subdir = "any"})}}) {
    for (int round = 0; round < 100; ++round) {
      const std::size_t at = round < 4 ? bytes.size() - 1 - round : random() % bytes.size();
      EXPECT_THAT(unpacked_from(bytes.substr(0, at), name), HasSubstr("malformed: ")) << name << " cut at " << at;
      std::string changed = bytes;
      changed[at] ^= 0x10;
      if (unpacked_from(changed, name).find("cannot check") != std::string::npos) continue;
      EXPECT_TRUE(content_of(changed, name) == files.front().content) << name << " changed at " << at;
    }
  }
}

TEST(Unpack, ALargeMemberIsKeptWholeWithOrWithoutAThreadToWriteIt) {
  std::string large;
  for (std::size_t number = 0; large.size() < 5 * limits::mebibyte; ++number) large += std::to_string(number);
  const std::string bytes = test::dot_conda({{"lib/liba.dylib", large}, {"lib/libb.dylib", "after it"}});
  for (const unsigned jobs : {1U, 2U}) {
    const auto store = std::make_shared<fs::TemporaryFile>(jobs);
    const auto cancel_midway = [calls = 0]() mutable {
      if (++calls == 4) throw std::runtime_error("cancelled");
    };
    EXPECT_THROW(unpack(*memory_source(bytes), "p.conda", store, cancel_midway), std::runtime_error);
    const Unpacked archive = unpack(*memory_source(bytes), "p.conda", store, [] {});
    ASSERT_EQ(archive.files.size(), 2U);
    EXPECT_TRUE(archive.files[0].content->read(0, archive.files[0].content->size()) == large);
    EXPECT_EQ(archive.files[1].content->read(0, archive.files[1].content->size()), "after it");
  }
}

TEST(Unpack, SaysWhatAFileIsInstead) {
  for (const char* name : {"p.conda", "p.tar.bz2", "p.whl"}) {
    EXPECT_THAT(unpacked_from("", name), HasSubstr("it is empty"));
    EXPECT_THAT(unpacked_from("<html>Not Found</html>\n", name), HasSubstr("such as a web page"));
  }
  EXPECT_THAT(unpacked_from(test::tar_bz2({{"a", ""}}), "p.conda"), HasSubstr("a .tar.bz2 file under another name"));
  EXPECT_THAT(unpacked_from(test::dot_conda({{"a", ""}}), "p.whl"), HasSubstr("a .conda file under another name"));
}

TEST(Unpack, RefusesAHugeMemberBeforeReadingIt) {
  const std::string header = test::output_of({"python", "-c",
                                              "import sys, tarfile; m = tarfile.TarInfo('big'); m.size = 9 << 30; "
                                              "sys.stdout.buffer.write(m.tobuf() + bytes(1024))"});
  EXPECT_THAT(unpacked_from(header, "p.tar.bz2"), HasSubstr("limit: "));
}

TEST(Unpack, DoesNotReadOnThroughZerosAfterTheTar) {
  const std::string zeros =
      test::output_of({"python", "-c", "import bz2, sys; sys.stdout.buffer.write(bz2.compress(bytes(4 << 20)))"});
  std::string bytes = test::tar_bz2({{"lib/liba.dylib", ""}});
  for (int count = 0; count < 100'000; ++count) bytes += zeros;
  EXPECT_EQ(unpacked_from(bytes, "p.tar.bz2"), "lib/liba.dylib ");
}

TEST(Unpack, RefusesTooManyMembers) {
  const std::string many = test::packed(test::MemberList(limits::archive_members + 1, {"a", ""}), Packing::tar_zst);
  EXPECT_THAT(unpacked_from(test::packed({{"pkg-p.tar.zst", many}}, Packing::zip_stored), "p.conda"),
              HasSubstr("250000 members"));
}

TEST(Unpack, ReadsNamesInUtf8WhateverTheLocale) {
  const std::string bytes = test::output_of({"python", "-c", R"(
import io, sys, zipfile
data = io.BytesIO()
with zipfile.ZipFile(data, "w") as wheel:
    for name in ("p/\u65e5\u672c.so", "p-1.dist-info/WHEEL"):
        wheel.writestr(name, "")
sys.stdout.buffer.write(data.getvalue()))"});
  EXPECT_THAT(unpacked_from(bytes, "p-1-py3-none-any.whl"), HasSubstr("site-packages/p/日本.so"));
}

// libarchive composes accents on Linux, and decomposes them on a Mac.
TEST(Unpack, KeepsAMemberWhateverFormItsAccentsHave) {
  for (const std::string name : {"caf\u00e9", "cafe\u0301"}) {
    const std::string bytes = test::output_of({"python", "-c", R"(
import io, os, sys, tarfile
name = os.fsencode(sys.argv[1]).decode()
listed = [f"{name}/{name}.so", f"{name}/soft", f"{name}/hard"]
data = io.BytesIO()
with tarfile.open(fileobj=data, mode="w:bz2", format=tarfile.PAX_FORMAT, encoding="utf-8") as tar:
    def add(path, content=b"", kind=tarfile.REGTYPE, target=""):
        member = tarfile.TarInfo(path)
        member.size, member.type, member.linkname = len(content), kind, target
        tar.addfile(member, io.BytesIO(content))
    add("info/index.json", b'{"name": "p", "version": "1", "build": "0", "subdir": "osx-64"}')
    add("info/files", "\n".join(listed).encode())
    add(listed[0], b"code")
    add(listed[1], kind=tarfile.SYMTYPE, target=f"{name}.so")
    add(listed[2], kind=tarfile.LNKTYPE, target=listed[0])
sys.stdout.buffer.write(data.getvalue()))",
                                               name});
    EXPECT_EQ(unpacked_from(bytes, "p.tar.bz2"), fmt::format("{0}/{0}.so {0}/soft {0}/hard ", name));
  }
}

}  // namespace
}  // namespace rpathfix::package
