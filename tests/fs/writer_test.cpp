#include "fs/writer.h"

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef __APPLE__
#include <sys/xattr.h>
#endif

#include <utility>

#include "rpathfix/error.h"
#include "support/scratch.h"

namespace rpathfix::fs {
namespace {

class WriterTest : public testing::Test {
 protected:
  using Status = struct stat;
  using Owner = std::pair<uid_t, gid_t>;

  Status status(const std::string& path) const {
    Status found{};
    EXPECT_EQ(::lstat(mac.at(path).c_str(), &found), 0) << path;
    return found;
  }
  Owner owner(const std::string& path) const { return {status(path).st_uid, status(path).st_gid}; }

  test::Scratch mac;
  Writer writer{Sysroot(mac.root())};
  const SourcePtr text = memory_source("text");
};

TEST_F(WriterTest, ANewFileHasExactlyItsMode) {
  writer.make_file("/a", *text, 0466, "");
  writer.sync("/a");
  writer.sync("/");
  EXPECT_EQ(mac.read("/a"), "text");
  EXPECT_EQ(status("/a").st_mode & 07777, 0466);
}

TEST_F(WriterTest, ATakenNameIsNeverWritten) {
  mac.write("/file", "old");
  mac.symlink("/dangling", "gone");
  const auto before = mac.snapshot();
  EXPECT_THROW(writer.make_file("/file", *text, 0644, ""), Error);
  EXPECT_THROW(writer.make_file("/dangling", *text, 0644, ""), Error);
  EXPECT_THROW(writer.make_link("/file", "x", ""), Error);
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(WriterTest, NoOperationFollowsALinkedFolderOrDotDot) {
  mac.write("/real/a", "old");
  mac.write("/b", "b");
  mac.symlink("/link", "real");
  const auto before = mac.snapshot();
  for (const std::string folder : {"/link", "/real/../real", "real"}) {
    SCOPED_TRACE(folder);
    EXPECT_THROW(writer.make_file(folder + "/new", *text, 0644, ""), Error);
    EXPECT_THROW(writer.make_link(folder + "/new", "a", ""), Error);
    EXPECT_THROW(writer.make_folder(folder + "/new"), Error);
    EXPECT_THROW(writer.append(folder + "/a", "more"), Error);
    EXPECT_THROW(writer.rename("/b", folder + "/a"), Error);
    EXPECT_THROW(writer.rename(folder + "/a", "/b"), Error);
    EXPECT_THROW(writer.remove(folder + "/a"), Error);
  }
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(WriterTest, RemovingTakesALinkNotItsTargetAndOnlyAnEmptyFolder) {
  mac.write("/real/a", "a");
  writer.remove(mac.symlink("/link", "real"));
  writer.remove("/link");
  writer.remove(mac.folder("/empty"));
  EXPECT_THROW(writer.remove("/real"), Error);
  EXPECT_THAT(mac.snapshot(), testing::ElementsAre(testing::Key("/real"), testing::Key("/real/a")));
}

TEST_F(WriterTest, AFifoDoesNotBlock) {
  ASSERT_EQ(::mkfifo(mac.at("/pipe").c_str(), 0644), 0);
  EXPECT_THROW(writer.append("/pipe", "text"), Error);
}

TEST_F(WriterTest, EveryoneMayReadALinkWhateverTheUmask) {
  mac.folder("/env");
  const mode_t before = ::umask(077);
  writer.make_link("/env/link", "file", "");
  ::umask(before);
  EXPECT_EQ(status("/env/link").st_mode & 0555, 0555);
}

TEST_F(WriterTest, TheOwnerIsTheModelsOrElseTheFolders) {
  if (::geteuid() != 0) GTEST_SKIP() << "only root can give files away";
  ASSERT_EQ(::chown(mac.at(mac.write("/env/old", "")).c_str(), 11, 12), 0);
  ASSERT_EQ(::chown(mac.at("/env").c_str(), 21, 22), 0);
  writer.make_file("/env/file", *text, 06755, "/env/old");
  writer.make_link("/env/link", "file", "/env/old");
  writer.make_file("/env/fresh", *text, 0644, "/env/gone");
  writer.make_folder("/env/folder");
  EXPECT_EQ(owner("/env/file"), Owner(11, 12));
  EXPECT_EQ(status("/env/file").st_mode & 07777, 06755);
  EXPECT_EQ(owner("/env/link"), Owner(11, 12));
  EXPECT_EQ(owner("/env/fresh"), Owner(21, 22));
  EXPECT_EQ(owner("/env/folder"), Owner(21, 22));
}

#ifndef __APPLE__
TEST_F(WriterTest, ExtendedAttributesAreTheModels) {
  if (::setxattr(mac.at(mac.write("/old", "")).c_str(), "user.origin", "a\0b", 3, 0) != 0) {
    GTEST_SKIP() << "this disk has no extended attributes";
  }
  writer.make_file("/new", *text, 0444, "/old");
  std::string value(3, 'x');
  EXPECT_EQ(::getxattr(mac.at("/new").c_str(), "user.origin", value.data(), value.size()), 3);
  EXPECT_EQ(value, std::string("a\0b", 3));
}
#endif

}  // namespace
}  // namespace rpathfix::fs
