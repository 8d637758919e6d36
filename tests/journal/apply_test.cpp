#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "fixture.h"
#include "support/unprivileged.h"

namespace rpathfix::journal {
namespace {

namespace stdfs = std::filesystem;
using ApplyTest = JournalTest;

void set_limit(int resource, rlim_t most) {
  const rlimit limit{most, most};
  ::setrlimit(resource, &limit);
}

TEST_F(ApplyTest, MakesEveryKindOfChange) {
  const std::vector<Change> changes = repair();
  const Receipt receipt = apply({fs::Sysroot(mac.root()), prefix}, changes);
  for (const Change& change : changes) EXPECT_EQ(state_of(disk(), change.path), change.after) << change.path;
  EXPECT_EQ(receipt.id, "1");
  EXPECT_THAT(receipt.time, testing::MatchesRegex("20..-..-..T..:..:..Z"));
  EXPECT_EQ(receipt.changes.at(1).path, "/env/lib/liblapack.dylib");
  EXPECT_EQ(receipt.changes.at(1).description, "link /env/lib/liblapack.dylib");
}

TEST_F(ApplyTest, TheCacheIsNotWrittenThroughAHardOrSoftLink) {
  ASSERT_EQ(try_apply(repair()), "ok");
  EXPECT_EQ(mac.read("/env/pkgs/foo/libfoo.dylib"), "old foo");
}

TEST_F(ApplyTest, NoChangesLeaveNoJournal) {
  EXPECT_EQ(apply(site(), {}).id, "");
  EXPECT_FALSE(stdfs::exists(mac.at(journal)));
}

TEST_F(ApplyTest, ContentMayReadFromFilesThatAreReplacedToo) {
  std::vector<Change> changes = {file("/env/lib/libfoo.dylib", "old tool"), file("/env/bin/tool", "old foo")};
  changes[0].content = disk().content("/env/bin/tool");
  changes[1].content = disk().content("/env/lib/libfoo.dylib");
  ASSERT_EQ(try_apply(changes), "ok");
  EXPECT_EQ(mac.read("/env/bin/tool"), "old foo");
}

TEST_F(ApplyTest, AVenvKeepsItsJournalInADotFolder) {
  prefix = mac.folder("/venv");
  ASSERT_EQ(try_apply({file("/venv/a", "a")}), "ok");
  EXPECT_TRUE(stdfs::exists(mac.at("/venv/.rpathfix/applied/1/journal.json")));
  EXPECT_FALSE(stdfs::exists(mac.at("/venv/conda-meta")));

  mac.folder("/venv/conda-meta");
  EXPECT_EQ(try_undo(), "ok");
}

TEST_F(ApplyTest, ThePrefixMayBeNamedThroughALink) {
  prefix = mac.symlink("/alias", "env");
  EXPECT_EQ(try_apply(repair()), "ok");
}

TEST_F(ApplyTest, AMissingEnvironmentIsNotFound) {
  prefix = "/gone";
  EXPECT_THAT(try_apply({file("/gone/a", "a")}), fails("not-found"));
}

TEST_F(ApplyTest, AFileThatChangedSinceThePlanIsRefused) {
  const std::vector<Change> changes = repair();
  mac.write("/env/bin/tool", "reinstalled");
  const Snapshot before = mac.snapshot();
  EXPECT_THAT(try_apply(changes), fails("changed", "/env/bin/tool"));
  EXPECT_EQ(mac.snapshot(), before);
  EXPECT_FALSE(stdfs::exists(mac.at(journal)));
}

TEST_F(ApplyTest, AFileThatCondaReplacesMeanwhileIsNotOverwritten) {
  WatchedWriter writer(mac, [&](const Step& step) {
    if (step.path == "/env/lib/liblapack.dylib") mac.write("/env/bin/tool", "reinstalled");
  });
  EXPECT_THAT(try_apply(repair(), &writer), fails("changed", "/env/bin/tool"));
  EXPECT_EQ(mac.read("/env/bin/tool"), "reinstalled");
  EXPECT_EQ(mac.read("/env/lib/libfoo.dylib"), "old foo");
}

TEST_F(ApplyTest, ContentThatIsNotAsPlannedIsNeverPutInPlace) {
  std::vector<Change> changes = repair();
  changes.back().content = memory_source("something else");
  const Snapshot before = mac.snapshot();
  EXPECT_THAT(try_apply(changes), fails("changed", "libnew.dylib"));
  EXPECT_EQ(mac.snapshot(), before);
  EXPECT_EQ(stdfs::hard_link_count(mac.at("/env/lib/libfoo.dylib")), 2);
}

TEST_F(ApplyTest, SomePathsAreNeverWritten) {
  const Snapshot before = mac.snapshot();
  for (const char* path :
       {"/outside", "/env", "/env2/a", "/env/../outside", "/env/lib/./a", "/env/lib", "/env/pkgs/a", "/env/PKGS/a",
        "/env/envs/geo/a", "/env/envs", "/env/conda-meta/a.json", "/env/.rpathfix/a"}) {
    EXPECT_THAT(try_apply({file(path, "a")}), fails("bad-option")) << path;
  }
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(ApplyTest, ACacheIsKnownByItsRealFolderToo) {
  mac.remove("/env/pkgs");
  mac.symlink("/env/pkgs", mac.folder("/env/var/cache"));
  EXPECT_THAT(try_apply({file("/env/var/cache/a", "a")}), fails("bad-option", "package cache"));
}

TEST_F(ApplyTest, ANestedEnvironmentOrPackageIsKnownByItsContent) {
  for (const std::string marker : {"conda-meta/history", "pyvenv.cfg", "info/repodata_record.json"}) {
    reset();
    const std::string path = "/env/opt/inner/" + marker;
    EXPECT_THAT(try_apply({file(path, "")}), fails("bad-option")) << marker;
    mac.write(path, "");
    EXPECT_THAT(try_apply({file("/env/opt/inner/lib/a", "a")}), fails("bad-option")) << marker;
    EXPECT_EQ(try_apply({file("/env/opt/a", "a")}), "ok") << marker;
  }
}

TEST_F(ApplyTest, OnePathCannotBeChangedTwice) {
  EXPECT_THAT(try_apply({file("/env/bin/tool", "a"), file("/env/bin/tool", "b")}), fails("bad-option", "twice"));
  EXPECT_THAT(try_apply({file("/env/new", "a"), file("/env/NEW", "b")}), fails("bad-option", "twice"));
  EXPECT_THAT(try_apply({link("/env/new", "pkgs"), file("/env/new/a", "b")}), fails("bad-option", "twice"));
}

TEST_F(ApplyTest, ALinkedFolderIsNotFollowed) {
  mac.folder("/outside");
  mac.symlink("/env/lib/out", "../../outside");
  EXPECT_THAT(try_apply({file("/env/lib/out/a", "a")}), fails("changed"));
  EXPECT_THAT(mac.snapshot("/outside"), testing::IsEmpty());
}

TEST_F(ApplyTest, AFolderThatBecomesALinkMeanwhileIsNotFollowed) {
  mac.folder("/outside");
  WatchedWriter writer(mac, [&](const Step& step) {
    if (step.path.starts_with("/env/share/.rpathfix-")) mac.symlink("/env/share", "../outside");
  });
  EXPECT_THAT(try_apply({file("/env/share/a", "a")}, &writer), fails("io", "follow a link"));
  EXPECT_THAT(mac.snapshot("/outside"), testing::IsEmpty());
}

TEST_F(ApplyTest, NoPartOfTheJournalIsWrittenThroughALink) {
  mac.folder("/outside");
  for (const std::string& path : {journal, journal + "/applied", std::string("/env/conda-meta")}) {
    reset();
    mac.remove(path);
    mac.symlink(path, mac.at("/outside").string());
    const Snapshot before = mac.snapshot();
    EXPECT_THAT(try_apply(repair()), fails("io", "link")) << path;
    EXPECT_EQ(mac.snapshot(), before) << path;
  }
}

TEST_F(ApplyTest, ALimitOnFileSizeChangesNothing) {
  const std::vector<Change> changes = {file("/env/bin/tool", "new"), file("/env/lib/big", std::string(20'000, 'x'))};
  const Snapshot before = mac.snapshot();
  const auto limited = [&] {
    std::signal(SIGXFSZ, SIG_IGN);
    set_limit(RLIMIT_FSIZE, 8192);
    journal::apply(site(), changes);
  };
  EXPECT_THAT(outcome_in_child(limited), fails("io", "too large"));
  EXPECT_EQ(mac.snapshot(), before);
  EXPECT_EQ(try_apply(changes), "ok");
}

TEST_F(ApplyTest, ReadOnlyFoldersChangeNothingAndComeWithTheCommandThatOpensThem) {
  const std::vector<std::string> folders = {"/env", "/env/bin", "/env/conda-meta", "/env/lib"};
  for (const std::string& folder : folders) mac.chmod(folder, 0555);
  const Snapshot before = mac.snapshot();
  const test::Unprivileged user(mac);
  EXPECT_THAT(try_apply(repair()), fails("io", "`chmod u+w /env /env/bin /env/conda-meta /env/lib`"));
  EXPECT_EQ(mac.snapshot(), before);
  for (const std::string& folder : folders) mac.chmod(folder, 0755);
  EXPECT_EQ(try_apply(repair()), "ok");

  mac.chmod("/env/bin", 0555);
  EXPECT_THAT(try_undo(), fails("io", "`chmod u+w /env/bin`"));
  EXPECT_FALSE(interrupted(disk(), prefix));
}

TEST_F(ApplyTest, AFolderOfRootsComesWithSudo) {
  if (!test::is_root()) GTEST_SKIP() << "only root can give a folder away";
  const test::Unprivileged user(mac, {mac.chmod("/env/bin", 0755)});
  EXPECT_THAT(try_apply(repair()), testing::AllOf(fails("io", "/env/bin: permission denied"), fails("io", "sudo")));
}

TEST_F(ApplyTest, AFileThatIsInstalledAtTheLastInstantIsNotOverwritten) {
  for (const std::string path : {"/env/lib/libfoo.dylib", "/env/lib/liblapack.dylib", "/env/share/deep/libnew.dylib"}) {
    reset();
    bool installed = false;
    WatchedWriter writer(mac, [&](const Step& step) {
      if (step.path == path && !std::exchange(installed, true)) mac.write(path, "reinstalled");
    });
    EXPECT_THAT(try_apply(repair(), &writer), fails("changed", path));
    EXPECT_EQ(mac.read(path), "reinstalled");
    EXPECT_EQ(mac.read("/env/bin/tool"), "old tool");
  }
}

TEST_F(ApplyTest, SeveralEnvironmentsAreRolledBackTogetherFromAnyStep) {
  int steps = 0;
  for (int failing = 0; failing <= steps; ++failing) {
    reset();
    mac.remove("/second");
    mac.write("/second/a", "old");
    const Snapshot before = mac.snapshot();
    steps = 0;
    WatchedWriter writer(mac, [&](const Step&) {
      if (steps++ == failing) disk_fails();
    });
    std::vector<Batch> batches = {{site(&writer), repair()}, {site(&writer), {file("/second/a", "new")}}};
    batches[1].site.prefix = "/second";
    const std::string result = outcome([&] { apply_all(batches); });
    ASSERT_EQ(mac.read("/second/a"), result == "ok" ? "new" : "old") << failing;
    if (result == "ok") continue;
    ASSERT_EQ(mac.snapshot(), before) << failing;
    ASSERT_THAT(list(disk(), "/env"), testing::IsEmpty()) << failing;
  }
  EXPECT_GT(steps, 40);
}

TEST_F(ApplyTest, ManyChangesNeedFewDescriptors) {
  std::vector<Change> changes;
  changes.reserve(200);
  for (int i = 0; i < 200; ++i) {
    changes.push_back(file(mac.write("/env/lib/" + std::to_string(i % 50) + "/" + std::to_string(i), "old"), "new"));
  }
  const Snapshot before = mac.snapshot();
  const auto limited = [&] {
    set_limit(RLIMIT_NOFILE, 32);
    journal::apply(site(), changes);
    undo(site());
  };
  EXPECT_EQ(outcome_in_child(limited), "ok");
  EXPECT_EQ(mac.snapshot(), before);
}

}  // namespace
}  // namespace rpathfix::journal
