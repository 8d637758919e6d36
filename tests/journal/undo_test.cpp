#include <random>

#include "base/text.h"
#include "fixture.h"
#include "support/run.h"

namespace rpathfix::journal {
namespace {

using testing::ElementsAre;
using testing::Field;

class UndoTest : public JournalTest {
 protected:
  void edit_journal(const std::string& folder, const std::string& from, const std::string& to) {
    const std::string file = journal + "/" + folder + "/journal.json";
    mac.write(file, with_new_checksum(text::replace_all(mac.read(file), from, to)));
  }

  std::vector<std::string> listed() const {
    std::vector<std::string> lines;
    for (const Receipt& receipt : list(disk(), prefix)) lines.push_back(receipt.id + " " + name_of(receipt.state));
    return lines;
  }
};

TEST_F(UndoTest, RestoresFilesAndLinksAndRemovesNewFolders) {
  const Snapshot before = mac.snapshot();
  ASSERT_EQ(try_apply(repair()), "ok");
  EXPECT_EQ(undo({fs::Sysroot(mac.root()), prefix}).state, Receipt::State::undone);
  EXPECT_EQ(mac.snapshot(), before);
  EXPECT_FALSE(std::filesystem::exists(mac.at(journal + "/undone/1/backups")));
}

TEST_F(UndoTest, ANewFolderThatOthersNowUseStays) {
  ASSERT_EQ(try_apply(repair()), "ok");
  mac.write("/env/share/theirs", "theirs");
  ASSERT_EQ(try_undo(), "ok");
  EXPECT_THAT(mac.snapshot("/env/share"), ElementsAre(testing::Key("/env/share/theirs")));
}

TEST_F(UndoTest, WalksBackThroughEarlierRepairs) {
  for (int i = 1; i <= 11; ++i) ASSERT_EQ(try_apply({file("/env/bin/tool", std::to_string(i))}), "ok");
  for (int i = 11; i >= 1; --i) {
    EXPECT_EQ(mac.read("/env/bin/tool"), std::to_string(i));
    EXPECT_EQ(undo(site()).id, std::to_string(i));
  }
  EXPECT_THAT(try_undo(), fails("not-found", "no repair to undo"));
  EXPECT_EQ(journal::apply(site(), repair()).id, "12");
}

TEST_F(UndoTest, AnEarlierRepairCanBeNamedAndNamedAgain) {
  ASSERT_EQ(try_apply({file("/env/bin/tool", "new")}), "ok");
  ASSERT_EQ(try_apply({file("/env/lib/a", "a")}), "ok");
  EXPECT_EQ(try_undo("1"), "ok");
  EXPECT_EQ(try_undo("1"), "ok");
  EXPECT_THAT(listed(), ElementsAre("1 undone", "2 applied"));
  for (const char* id : {"3", "02", "../applied/2", "x"}) EXPECT_THAT(try_undo(id), fails("not-found")) << id;
}

TEST_F(UndoTest, ABackupSurvivesAWriteToTheCache) {
  ASSERT_EQ(try_apply(repair()), "ok");
  test::write_file(mac.at("/env/pkgs/foo/libfoo.dylib"), "edited in place");
  ASSERT_EQ(try_undo(), "ok");
  EXPECT_EQ(mac.read("/env/lib/libfoo.dylib"), "old foo");
}

TEST_F(UndoTest, ADamagedBackupIsNeverUsed) {
  ASSERT_EQ(try_apply(repair()), "ok");
  const Snapshot before = mac.snapshot();
  mac.write(journal + "/applied/1/backups/0", "old f00");
  EXPECT_THAT(try_undo(), fails("malformed", "backup of /env/lib/libfoo.dylib"));
  mac.symlink(journal + "/applied/1/backups/0", mac.at("/env/pkgs/foo/libfoo.dylib").string());
  EXPECT_THAT(try_undo(), fails("malformed", "backup of /env/lib/libfoo.dylib"));
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(UndoTest, WorksAfterTheEnvironmentWasMoved) {
  ASSERT_EQ(try_apply(repair()), "ok");
  prefix = "/moved";
  std::filesystem::rename(mac.at("/env"), mac.at(prefix));
  EXPECT_EQ(undo(site()).changes.at(0).path, "/moved/lib/libfoo.dylib");
  EXPECT_EQ(mac.read("/moved/lib/libfoo.dylib"), "old foo");
}

TEST_F(UndoTest, OddNamesSurviveTheJournal) {
  const std::string name =
      std::string("\n\"%41\\ é") + (test::is_as_on_a_mac() ? "" : "\xFF\xC0");  // APFS takes only UTF-8
  const std::string path = mac.symlink("/env/lib/" + name, name + "\xFE");
  const Snapshot before = mac.snapshot();
  ASSERT_EQ(try_apply({file(path, "a"), file("/env/" + name + "/" + std::string(255, 'n'), "b")}), "ok");
  EXPECT_EQ(list(disk(), prefix).at(0).changes.at(0).description, "write " + path);
  ASSERT_EQ(try_undo(), "ok");
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(UndoTest, AnInterruptedRepairIsNoticedAndComesFirst) {
  ASSERT_EQ(try_apply({file("/env/a", "a")}), "ok");
  EXPECT_FALSE(interrupted(disk(), prefix));
  const Snapshot before = mac.snapshot();
  interrupt(repair(), "/env/bin/tool");

  EXPECT_EQ(interrupted(disk(), prefix).value_or(Receipt{}).id, "2");
  EXPECT_FALSE(is_running(site()));
  EXPECT_THAT(listed(), ElementsAre("1 applied", "2 interrupted"));
  EXPECT_THAT(try_apply({file("/env/b", "b")}), fails("half-applied", "rpathfix undo -p /env"));
  EXPECT_THAT(try_undo("1"), fails("half-applied"));
  EXPECT_EQ(undo(site()).id, "2");
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(UndoTest, ADamagedJournalIsReportedWithAWayOut) {
  interrupt(repair(), "/env/bin/tool");
  mac.write(journal + "/pending/journal.json", std::string(100'000, '['));
  EXPECT_THAT(interrupted(disk(), prefix).value_or(Receipt{}).problem, testing::HasSubstr("is damaged"));
  EXPECT_THAT(try_undo(), fails("malformed", "move " + journal + "/pending elsewhere"));
  mac.remove(journal + "/pending");
  EXPECT_EQ(try_apply(repair()), "ok");  // though the first attempt's staged files are still there
}

TEST_F(UndoTest, AnInterruptedRepairThatLostABackupHasAWayOutToo) {
  interrupt(repair(), "/env/bin/tool");
  mac.remove(journal + "/pending/backups/0");
  EXPECT_THAT(try_undo(), fails("malformed", "move " + journal + "/pending elsewhere"));
}

TEST_F(UndoTest, AFlippedByteNeverLeadsToAWrongTarget) {
  ASSERT_EQ(try_apply(repair()), "ok");
  const Snapshot before = mac.snapshot();
  const std::string file = journal + "/applied/1/journal.json";
  mac.write(file, text::replace_all(mac.read(file), "gone.dylib", "gome.dylib"));
  EXPECT_THAT(try_undo(), fails("malformed", "checksum"));
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(UndoTest, OldJournalsAreNotReadToFindAnInterruptedOne) {
  mac.write(journal + "/applied/1/journal.json", "damaged");
  EXPECT_FALSE(interrupted(disk(), prefix));
  EXPECT_FALSE(interrupted(disk(), "/gone"));
}

TEST_F(UndoTest, ALaterVersionIsRefusedAndLeftAlone) {
  ASSERT_EQ(try_apply(repair()), "ok");
  edit_journal("applied/1", "\"version\":2", "\"version\":3");
  const Snapshot files = mac.snapshot();
  const Snapshot records = mac.snapshot(journal);
  EXPECT_THAT(try_undo(), fails("malformed", "version 3, which only a later release"));
  EXPECT_THAT(list(disk(), prefix), ElementsAre(Field(&Receipt::problem, testing::HasSubstr("version 3"))));
  EXPECT_EQ(mac.snapshot(), files);
  EXPECT_EQ(mac.snapshot(journal), records);
}

TEST_F(UndoTest, AnEditedJournalCannotLeadAWriteElsewhere) {
  mac.write("/outside/a", "a");
  for (const char* path :
       {"../outside/a", "/outside/a", "out/a", "pkgs/a", "envs/a", "conda-meta/a", "./pkgs/a", "venv/a"}) {
    reset();
    mac.symlink("/env/out", "../outside");
    for (const char* decoy : {"/env/pkgs/a", "/env/envs/a", "/env/conda-meta/a", "/env/venv/a"}) mac.write(decoy, "a");
    mac.write("/env/venv/pyvenv.cfg", "");
    ASSERT_EQ(try_apply({file("/env/lib/a", "a")}), "ok");
    edit_journal("applied/1", "lib/a", path);
    const Snapshot before = mac.snapshot();
    EXPECT_NE(try_undo(), "ok") << path;
    // An interrupted repair is undone more leniently, and must be no less careful.
    std::filesystem::rename(mac.at(journal + "/applied/1"), mac.at(journal + "/pending"));
    try_undo();
    EXPECT_EQ(mac.snapshot(), before) << path;
  }
}

TEST_F(UndoTest, AnEditedJournalCannotMakeAFileSetuid) {
  ASSERT_EQ(try_apply({file("/env/bin/tool", "new")}), "ok");
  edit_journal("applied/1", "0555", "4555");
  EXPECT_THAT(try_undo(), fails("malformed"));
}

// Each fixture was written by the first release of its format, and must never be edited.
TEST_F(UndoTest, AJournalOfEveryReleasedVersionIsUndone) {
  for (const std::string version : {"1", "2"}) {
    SCOPED_TRACE(version);
    reset();
    const Snapshot before = mac.snapshot();
    mac.write("/env/lib/libfoo.dylib", "new foo", 0755);
    mac.symlink("/env/lib/liblapack.dylib", "libfoo.dylib");
    mac.write("/env/lib/libsoft.dylib", "a file now");
    mac.symlink("/env/bin/tool", "other");
    mac.write("/env/share/100%/libé.dylib", "new");
    std::filesystem::copy(RPATHFIX_SOURCE_DIR "/tests/journal/version-" + version, mac.at(journal),
                          std::filesystem::copy_options::recursive);
    // Version 1 records no owners, so it goes by content whoever owns a file.
    const auto owners = [](const std::string&) { return std::vector<std::string>{"foo-1.0-h0_0"}; };
    EXPECT_EQ(undo(site(), "", {.owners_of = owners}).changes.at(4).description,
              "restore libé.dylib from the package cache");
    EXPECT_EQ(mac.snapshot(), before);
  }
}

TEST_F(UndoTest, RandomRepairsAreUndoneToTheLastByte) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    reset();
    std::mt19937 random(seed);
    const auto random_change = [&](const std::string& path) {
      if (random() % 3 == 0) return link(path, "../" + std::to_string(random() % 4));
      std::string bytes(random() % 16 == 0 ? 140'000 : random() % 40, '\0');
      for (char& byte : bytes) byte = static_cast<char>(random());
      return file(path, bytes, 0400 | (random() & 0377));
    };

    std::vector<Snapshot> history;
    for (int round = 0; round < 4; ++round) {
      std::vector<Change> changes = {random_change("/env/lib/libfoo.dylib")};
      for (const char* path : {"/env/bin/tool", "/env/top", "/env/a/x", "/env/a/b/x", "/env/a/b/c/x", "/env/a-b/x"}) {
        if (random() % 2 == 0) changes.push_back(random_change(path));
      }
      history.push_back(mac.snapshot());
      ASSERT_EQ(try_apply(changes), "ok");
    }
    for (; !history.empty(); history.pop_back()) {
      ASSERT_EQ(try_undo(), "ok");
      ASSERT_EQ(mac.snapshot(), history.back());
    }
  }
}

}  // namespace
}  // namespace rpathfix::journal
