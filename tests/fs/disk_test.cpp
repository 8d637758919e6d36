#include "fs/disk.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "fs/disk_view.h"
#include "fs/mounted_view.h"
#include "fs/overlay_view.h"
#include "rpathfix/error.h"
#include "support/scratch.h"

namespace rpathfix::fs {
namespace {

class DiskTest : public testing::Test {
 protected:
  test::Scratch mac;
  Disk disk{disk_view(Sysroot(mac.root()))};
};

TEST_F(DiskTest, NamesMatchWithoutRegardToCase) {
  mac.write("/App/libFoo.dylib", "");
  EXPECT_EQ(disk.resolve("/app/LIBFOO.dylib").path, "/App/libFoo.dylib");
}

TEST_F(DiskTest, NamesMatchInEverySpellingThatAPFSAccepts) {
  const std::string file = mac.write("/Caf\u00e9/\u00e9t\u00e9", "");
  EXPECT_EQ(disk.resolve("/CAFE\u0301/\u00c9te\u0301").path, file);
  EXPECT_EQ(disk.resolve("/Cafe").error, ENOENT);
}

TEST_F(DiskTest, AFirmlinkedFolderHasItsShortName) {
  const std::string data = "/System/Volumes/Data";
  mac.write("/usr/local/lib/a", "");
  mac.write(data + "/usr/other", "");
  const Disk joined(std::make_shared<test::MountedView>(disk.view(), "/usr/local", mac.folder(data + "/usr/local")));
  EXPECT_EQ(joined.resolve(data + "/usr/local/lib/a").path, "/usr/local/lib/a");
  EXPECT_EQ(joined.resolve(data + "/usr/other").path, data + "/usr/other");
}

TEST_F(DiskTest, ALinkIntoTheDataVolumeIsNoFirmlink) {
  const std::string folder = mac.folder("/System/Volumes/Data/home/a");
  mac.symlink("/home", "System/Volumes/Data/home");
  EXPECT_EQ(disk.resolve("/home/a").path, folder);
}

TEST_F(DiskTest, DotDotIsTakenAfterALink) {
  mac.write("/real/lib/a", "");
  mac.folder("/real/sub");
  mac.symlink("/app/sub", "../real/sub");
  EXPECT_EQ(disk.resolve("/app/sub/../lib/a").path, "/real/lib/a");
  EXPECT_EQ(disk.resolve("/real/gone/../lib/a").error, ENOENT);
  EXPECT_EQ(disk.resolve("/real/lib/a/").error, ENOTDIR);
}

TEST_F(DiskTest, ALinkCannotLeadOutOfTheSysroot) {
  mac.symlink("/a/up", "../../../../../../../../bin/sh");
  mac.symlink("/a/absolute", "/bin/sh");
  EXPECT_EQ(disk.resolve("/a/up").error, ENOENT);
  EXPECT_EQ(disk.resolve("/a/absolute").error, ENOENT);
}

TEST_F(DiskTest, ADanglingChainNamesItsHopsAndItsEnd) {
  mac.symlink("/lib/a", "b");
  mac.symlink("/lib/b", "gone");
  EXPECT_THAT(disk.resolve("/lib/a").links, testing::ElementsAre("/lib/a", "/lib/b"));
  EXPECT_EQ(disk.resolve("/lib/a").path, "/lib/gone");
  EXPECT_EQ(disk.resolve_parent("/lib/a").type, FileType::link);
}

TEST_F(DiskTest, ALoopEnds) {
  mac.symlink("/a", "a");
  EXPECT_EQ(disk.resolve("/a").error, ELOOP);
}

TEST_F(DiskTest, AFifoIsNeverOpened) {
  ASSERT_EQ(::mkfifo(mac.at("/pipe").c_str(), 0600), 0);
  EXPECT_FALSE(disk.read("/pipe"));
}

TEST_F(DiskTest, AFileOverTheLimitIsRefused) {
  mac.write("/big", "12345");
  EXPECT_EQ(disk.read("/big", 5), "12345");
  EXPECT_THROW(disk.read("/big", 4), Error);
}

TEST_F(DiskTest, AnOverlayHidesAndAddsWithoutWriting) {
  mac.symlink("/lib/a", "gone");
  const auto before = mac.snapshot();
  auto overlay = std::make_shared<OverlayView>(disk.view());
  overlay->put_link("/lib/a", "new/deep/b");
  overlay->put_file("/lib/new/deep/b", memory_source("content"), 0755);
  EXPECT_EQ(Disk(overlay).read("/LIB/a"), "content");
  EXPECT_EQ(Disk(overlay).list("/lib").size(), 2U);
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(DiskTest, AnOverlaysCopyIsAnotherFileWithTheSameBytes) {
  mac.write("/cache/a", "content", 04755);
  auto overlay = std::make_shared<OverlayView>(disk.view());
  overlay->put_copy("/lib/a", "/cache/a");
  const Disk after(overlay);
  EXPECT_EQ(after.read("/lib/a"), "content");
  EXPECT_EQ(after.stat("/lib/a").value.size, 7U);
  EXPECT_EQ(after.stat("/lib/a").value.mode, 0755U);
  EXPECT_NE(after.stat("/lib/a").value.id, after.stat("/cache/a").value.id);
}

TEST_F(DiskTest, AnOverlayRemovesAndPutsBack) {
  for (const char* file : {"/lib/a", "/lib/b"}) mac.write(file, "old");
  mac.symlink("/lib/link", "a");
  auto overlay = std::make_shared<OverlayView>(disk.view());
  for (const char* file : {"/lib/a", "/lib/b", "/lib/never"}) overlay->remove(file);
  overlay->put_file("/lib/b", memory_source("new"), 0644);
  const Disk after(overlay);
  EXPECT_EQ(after.resolve("/lib/link").error, ENOENT);
  EXPECT_EQ(overlay->open("/lib/a").error, ENOENT);
  EXPECT_EQ(after.read("/lib/b"), "new");
  EXPECT_EQ(after.list("/lib").size(), 2U);
  EXPECT_EQ(disk.read("/lib/a"), "old");
}

}  // namespace
}  // namespace rpathfix::fs
