#include "journal/single_file.h"

#include "fixture.h"

namespace rpathfix::journal {
namespace {

class SingleFileTest : public JournalTest {
 protected:
  std::string try_replace(const std::string& path, const SourcePtr& content) {
    return outcome([&] { replace_files(site().sysroot, disk(), {{path, state_of(disk(), path), content}}); });
  }
  std::string try_append(const std::string& path, const std::string& text) {
    return outcome([&] { append_to_file(site().sysroot, disk(), path, text); });
  }
};

TEST_F(SingleFileTest, AReplacedFileKeepsItsModeAndSparesItsHardLinks) {
  const std::string path = "/env/lib/libfoo.dylib";
  ASSERT_EQ(try_replace(path, joined_source({disk().content(path), memory_source(", edited")})), "ok");
  EXPECT_EQ(mac.read(path), "old foo, edited");
  EXPECT_EQ(state_of(disk(), path).mode, 0755);
  EXPECT_EQ(mac.read("/env/pkgs/foo/libfoo.dylib"), "old foo");
}

TEST_F(SingleFileTest, AFailedReplacementLeavesNothing) {
  const SourcePtr vanishing = disk().content(mac.write("/source", "text"));
  mac.remove("/source");
  const Snapshot before = mac.snapshot();
  EXPECT_THAT(try_replace("/env/bin/tool", vanishing), fails("changed", "/env/bin/tool was left as it was"));
  EXPECT_THAT(try_replace("/env/lib/libsoft.dylib", memory_source("")), fails("io", "not a regular file"));
  EXPECT_THAT(try_replace("/env/gone", memory_source("")), fails("io", "No such file"));
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(SingleFileTest, AFileThatWasReinstalledSinceItWasReadStays) {
  const FileState as_read = state_of(disk(), "/env/bin/tool");
  mac.write("/env/bin/tool", "new tool", 0555);
  const Snapshot before = mac.snapshot();
  EXPECT_THAT(
      outcome([&] { replace_files(site().sysroot, disk(), {{"/env/bin/tool", as_read, memory_source("edited")}}); }),
      fails("changed"));
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(SingleFileTest, AppendingMakesTheFileThenAddsToIt) {
  EXPECT_EQ(try_append("/env/.messages.txt", "one\n"), "ok");
  EXPECT_EQ(try_append("/env/.messages.txt", "two\n"), "ok");
  EXPECT_EQ(mac.read("/env/.messages.txt"), "one\ntwo\n");
}

TEST_F(SingleFileTest, AppendingNeverGoesThroughALink) {
  mac.symlink("/env/soft", "bin/tool");
  const Snapshot before = mac.snapshot();
  for (const char* path : {"/env/soft", "/env/lib/liblapack.dylib", "/env/lib/libfoo.dylib"}) {
    EXPECT_THAT(try_append(path, "text"), fails("io", "link")) << path;
  }
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(SingleFileTest, AReplacedFileIsPutBackWhenALaterOneHasChanged) {
  const std::vector<Replacement> both = {
      {"/env/lib/libfoo.dylib", state_of(disk(), "/env/lib/libfoo.dylib"), memory_source("edited")},
      {"/env/bin/tool", state_of(disk(), "/env/bin/tool"), memory_source("edited")}};
  mac.write("/env/bin/tool", "new tool", 0555);
  const Snapshot before = mac.snapshot();
  EXPECT_THAT(outcome([&] { replace_files(site().sysroot, disk(), both); }), fails("changed"));
  EXPECT_EQ(mac.snapshot(), before);
}

}  // namespace
}  // namespace rpathfix::journal
