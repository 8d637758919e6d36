#include <sys/stat.h>
#include <unistd.h>

#ifndef __APPLE__
#include <sys/xattr.h>
#endif

#include <utility>

#include "fixture.h"
#include "support/run.h"

namespace rpathfix::journal {
namespace {

class MetadataTest : public JournalTest {
 protected:
  using Owner = std::pair<uid_t, gid_t>;

  Owner owner(const std::string& path) const {
    struct stat found{};
    EXPECT_EQ(::lstat(mac.at(path).c_str(), &found), 0) << path;
    return {found.st_uid, found.st_gid};
  }

  // In repair(), one stays a file, one becomes a link, and one is a link that becomes a file.
  const std::string library = "/env/lib/libfoo.dylib";
  const std::string tool = "/env/bin/tool";
  const std::string soft_link = "/env/lib/libsoft.dylib";
};

TEST_F(MetadataTest, TheUmaskChangesNoMode) {
  const Snapshot before = mac.snapshot();
  const auto masked = [&](const std::function<void()>& job) {
    return outcome_in_child([&] {
      ::umask(077);
      job();
    });
  };
  ASSERT_EQ(masked([&] { journal::apply(site(), repair()); }), "ok");
  EXPECT_EQ(state_of(disk(), library).mode, 0755);
  EXPECT_EQ(disk().stat("/env/share/deep").value.mode, disk().stat("/env").value.mode);
  ASSERT_EQ(masked([&] { undo(site()); }), "ok");
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(MetadataTest, OwnersSurviveARepairAndAnUndoByRoot) {
  if (::geteuid() != 0) GTEST_SKIP() << "only root can give files away";
  for (const std::string& path : {library, tool, soft_link}) ASSERT_EQ(::lchown(mac.at(path).c_str(), 11, 12), 0);
  ASSERT_EQ(::chown(mac.at("/env/conda-meta").c_str(), 21, 22), 0);

  ASSERT_EQ(try_apply(repair()), "ok");
  for (const std::string& path : {library, tool, soft_link}) EXPECT_EQ(owner(path), Owner(11, 12)) << path;
  EXPECT_EQ(owner(journal + "/applied/1/journal.json"), Owner(21, 22));
  ASSERT_EQ(try_undo(), "ok");
  for (const std::string& path : {library, tool, soft_link}) EXPECT_EQ(owner(path), Owner(11, 12)) << path;
}

#ifndef __APPLE__
TEST_F(MetadataTest, ExtendedAttributesSurviveARepairAndAnUndo) {
  const auto origin = [&](const std::string& path) {
    std::string value(3, '?');
    ::getxattr(mac.at(path).c_str(), "user.origin", value.data(), value.size());
    return value;
  };
  mac.write(tool, "old tool", 0755);
  for (const std::string& path : {library, tool}) {
    if (::setxattr(mac.at(path).c_str(), "user.origin", "web", 3, 0) != 0) {
      GTEST_SKIP() << "this disk has no extended attributes";
    }
  }
  ASSERT_EQ(try_apply(repair()), "ok");
  EXPECT_EQ(origin(library), "web");
  ASSERT_EQ(try_undo(), "ok");
  EXPECT_EQ(origin(library), "web");
  EXPECT_EQ(origin(tool), "web");
}
#endif

TEST_F(MetadataTest, AReplacedFileKeepsItsFlags) {
  const std::string file = mac.at(library).string();
#ifdef __APPLE__
  const std::vector<std::string> set = {"/bin/sh", "-c",
                                        R"(chflags nodump "$0" && /bin/chmod +a "everyone allow read" "$0")", file};
  const std::vector<std::string> get = {"/bin/sh", "-c", R"(/usr/bin/stat -f %f "$0" && /bin/ls -le "$0" | tail -n +2)",
                                        file};
#else
  const std::vector<std::string> set = {"sh", "-c", R"(chattr +d "$0")", file};
  const std::vector<std::string> get = {"sh", "-c", R"(lsattr "$0")", file};
#endif
  if (test::run(set).status != 0) GTEST_SKIP() << "this disk keeps no flags";
  const std::string before = test::output_of(get);
  journal::apply(site(), repair());
  EXPECT_EQ(test::output_of(get), before);
  undo(site());
  EXPECT_EQ(test::output_of(get), before);
}

}  // namespace
}  // namespace rpathfix::journal
