// Undo takes back only what is still the repair's.

#include "fixture.h"
#include "support/run.h"
#include "support/unprivileged.h"

namespace rpathfix::journal {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class ChangedSinceTest : public JournalTest {
 protected:
  /// Undoes, and returns "PATH: DIFFERENCE" for each file that was left.
  std::vector<std::string> skipped(const UndoOptions& options = {}) {
    std::vector<std::string> lines;
    for (const Receipt::Item& item : undo(site(), "", options).changes) {
      if (item.skipped) lines.push_back(item.path + ": " + item.difference);
    }
    return lines;
  }

  const std::string library = "/env/lib/libfoo.dylib";
  const std::string tool = "/env/bin/tool";
};

TEST_F(ChangedSinceTest, OtherContentStopsItUnlessItIsSkipped) {
  ASSERT_EQ(try_apply(repair()), "ok");
  mac.write(library, "updated", 0755);
  mac.symlink(tool, "newer");
  const Snapshot before = mac.snapshot();
  EXPECT_THAT(try_undo(), testing::AllOf(fails("changed", library + " has changed since (it has other content)"),
                                         fails("changed", "it is now a link to newer"),
                                         fails("changed", "--sysroot " + mac.root() + " --skip-changed 1`")));
  EXPECT_EQ(mac.snapshot(), before);

  EXPECT_EQ(skipped({.skip_changed = true}).size(), 2U);
  EXPECT_EQ(mac.read(library), "updated");
  EXPECT_EQ(state_of(disk(), "/env/lib/liblapack.dylib").target, "gone.dylib");
  EXPECT_EQ(mac.read(journal + "/undone/1/backups/0"), "old foo");
}

TEST_F(ChangedSinceTest, AFileThatIsAlreadyBackIsFine) {
  const Snapshot before = mac.snapshot();
  ASSERT_EQ(try_apply(repair()), "ok");
  mac.hard_link(library, "/env/pkgs/foo/libfoo.dylib");
  EXPECT_THAT(skipped(), IsEmpty());
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(ChangedSinceTest, ARemovedFileStaysRemovedAndTheRestGoesBack) {
  ASSERT_EQ(try_apply(repair()), "ok");
  mac.remove("/env/bin");
  EXPECT_THAT(skipped(), ElementsAre(tool + ": it has been removed"));
  EXPECT_FALSE(std::filesystem::exists(mac.at("/env/bin")));
  EXPECT_EQ(mac.read(library), "old foo");
}

TEST_F(ChangedSinceTest, ANewModeIsKeptOnTheOldContentButNeverSetuid) {
  ASSERT_EQ(try_apply(repair()), "ok");
  mac.chmod(library, 04750);
  EXPECT_EQ(undo(site()).changes.at(0).difference, "it keeps its new mode, 0750");
  EXPECT_EQ(mac.read(library), "old foo");
  EXPECT_EQ(state_of(disk(), library).mode, 0750);
}

TEST_F(ChangedSinceTest, AFileThatCannotBeReadCanBeSkipped) {
  ASSERT_EQ(try_apply(repair()), "ok");
  mac.chmod(library, 0);
  const test::Unprivileged user(mac);
  EXPECT_THAT(try_undo(), fails("changed", "permission denied"));
  EXPECT_THAT(skipped({.skip_changed = true}), ElementsAre(library + ": it cannot be read: permission denied"));
  EXPECT_EQ(mac.read(tool), "old tool");
}

TEST_F(ChangedSinceTest, AFileThatAnotherPackageNowOwnsIsLeft) {
  std::vector<Change> changes = {file(library, "new"), file(tool, "new")};
  for (Change& change : changes) change.owners = {"foo-1.0-0"};
  ASSERT_EQ(try_apply(changes), "ok");
  const auto owners = [&](const std::string& path) {
    return std::vector<std::string>{path == tool ? "foo-2.0-0" : "foo-1.0-0"};
  };
  EXPECT_THAT(skipped({.owners_of = owners}), ElementsAre(tool + ": the package foo-2.0-0 now owns it"));
  EXPECT_EQ(mac.read(tool), "new");
  EXPECT_EQ(mac.read(library), "old foo");
}

TEST_F(ChangedSinceTest, AReinstallOfTheSameBytesIsLeft) {
  ASSERT_EQ(try_apply({file("/env/lib/a", "as packaged"), link("/env/lib/liblapack.dylib", "a")}), "ok");
  mac.write("/env/lib/a", "as packaged");
  mac.symlink("/env/lib/liblapack.dylib", "a");
  const Snapshot reinstalled = mac.snapshot();
  EXPECT_THAT(skipped(), testing::Each(testing::EndsWith("it has been written again")));
  EXPECT_EQ(mac.snapshot(), reinstalled);
}

TEST_F(ChangedSinceTest, AnEditIsKnownByItsBytesAlone) {
  Change edit = file(library, "edited");
  edit.is_edit = true;
  ASSERT_EQ(try_apply({edit}), "ok");
  mac.write(library, "edited");
  EXPECT_THAT(skipped(), IsEmpty());
  EXPECT_EQ(mac.read(library), "old foo");
}

TEST_F(ChangedSinceTest, ACopyOfTheEnvironmentIsUndoneWithOrWithoutItsTimes) {
  ASSERT_EQ(try_apply(repair()), "ok");
  for (const std::string flags : {"-RPp", "-RP"}) {
    prefix = "/copy" + flags;
    test::output_of({"cp", flags, mac.at("/env"), mac.at(prefix)});
    EXPECT_THAT(skipped(), IsEmpty()) << flags;
    EXPECT_EQ(mac.read(prefix + "/lib/libfoo.dylib"), "old foo");
  }
}

TEST_F(ChangedSinceTest, AnInterruptedRepairLeavesAFileThatWasReinstalled) {
  interrupt({file(library, "new"), file(tool, "new"), file("/env/a", "a"), file("/env/b", "b")}, "/env/a");
  mac.write(tool, "reinstalled");
  mac.write("/env/a", "a");
  mac.write("/env/b", "b");
  mac.remove("/env/.rpathfix-1-3.tmp");
  EXPECT_THAT(skipped(), ElementsAre(tool + ": it has other content", "/env/a: the repair never wrote it",
                                     "/env/b: it has been written again"));
  EXPECT_EQ(mac.read(tool), "reinstalled");
  EXPECT_EQ(mac.read("/env/a") + mac.read("/env/b"), "ab");
  EXPECT_EQ(mac.read(library), "old foo");
  EXPECT_FALSE(interrupted(disk(), prefix));
}

TEST_F(ChangedSinceTest, AReinstallIsNotTakenForARepairThatNeverBegan) {
  interrupt({file(tool, "as packaged")}, journal + "/pending/backups");
  mac.write(tool, "as packaged");
  EXPECT_EQ(try_undo(), "ok");
  EXPECT_EQ(mac.read(tool), "as packaged");
}

}  // namespace
}  // namespace rpathfix::journal
