// What is moved out of a client's way comes back, whichever write fails and wherever the process is killed.

#include <csignal>

#include "fixture.h"
#include "journal/client_entry.h"

namespace rpathfix::journal {
namespace {

class ClientEntryTest : public JournalTest {
 protected:
  ClientEntryTest() { furnish(); }

  void furnish() {
    reset();
    mac.remove("/cache");
    mac.write(package + "/lib/libgood.dylib", "the only copy");
    mac.symlink("/env/bin/python", "python3.11");
  }

  static ClientRecord record() { return {.folders = {package}, .stands_in_for_python = true}; }

  /// The client has extracted the package afresh.
  void download() const { mac.write(package + "/lib/libgood.dylib", "fresh"); }

  void link() const {
    mac.write("/env/conda-meta/tools-1.0-0.json", R"({"name": "tools", "version": "1.0", "build": "0"})");
    mac.symlink("/env/bin/python", "python3.12");
  }

  /// Runs an entry from start to end once for each of its writes, which fails there or is killed.
  void at_each_write(const std::function<void()>& client, const std::function<void(bool has_run)>& judge) {
    for (const bool kills : {false, true}) {
      for (int faulty = 0, steps = 1; faulty < steps && !HasFailure(); ++faulty) {
        SCOPED_TRACE(std::to_string(faulty) + (kills ? " killed" : " failed"));
        const auto job = [&](const std::function<void(const Step&)>& watch) {
          WatchedWriter writer(mac, watch);
          ClientEntry entry(site(&writer), record());
          entry.prepare();
          client();
          mac.write("/has-run", "");
          entry.end();
        };
        furnish();
        steps = 0;
        job([&](const Step&) { ++steps; });
        ASSERT_GT(steps, 20);
        furnish();
        mac.remove("/has-run");
        int step = 0;
        const auto trip = [&](const Step&) {
          if (step++ != faulty) return;
          if (kills) ::raise(SIGKILL);
          disk_fails();
        };
        (kills ? outcome_in_child : outcome)([&] { job(trip); });
        EXPECT_THAT(try_undo(), testing::AnyOf("ok", fails("not-found")));
        EXPECT_FALSE(interrupted(disk(), prefix));
        judge(std::filesystem::exists(mac.at("/has-run")));
      }
    }
  }

  void expect_state(const std::string& library, const std::string& python) const {
    EXPECT_EQ(mac.read(package + "/lib/libgood.dylib"), library);
    EXPECT_EQ(std::filesystem::read_symlink(mac.at("/env/bin/python")), python);
  }

  static inline const std::string package = "/cache/tools-1.0-0";
};

TEST_F(ClientEntryTest, AllComesBackWhenTheClientDoesNothing) {
  at_each_write([] {}, [&](bool) { expect_state("the only copy", "python3.11"); });
}

TEST_F(ClientEntryTest, AllComesBackWhenTheClientOnlyDownloads) {
  at_each_write([&] { download(); }, [&](bool) { expect_state("the only copy", "python3.11"); });
}

TEST_F(ClientEntryTest, WhatTheClientHasLinkedStays) {
  const auto client = [&] {
    download();
    link();
  };
  at_each_write(client, [&](bool has_run) {
    has_run ? expect_state("fresh", "python3.12") : expect_state("the only copy", "python3.11");
  });
}

TEST_F(ClientEntryTest, APythonThatIsAFileOrAbsentIsLeftSo) {
  for (const bool is_file : {true, false}) {
    mac.remove("/env/bin/python");
    if (is_file) mac.write("/env/bin/python", "cut off", 0755);
    const Snapshot before = mac.snapshot();
    ClientEntry entry(site(), record());
    entry.prepare();
    EXPECT_EQ(std::filesystem::read_symlink(mac.at("/env/bin/python")), "/usr/bin/false");
    entry.end();
    EXPECT_EQ(mac.snapshot(), before);
  }
}

TEST_F(ClientEntryTest, KeepsOutOtherRepairsButNotTheClientsHook) {
  {
    const ClientEntry entry(site(), {});
    EXPECT_THAT(try_apply({file("/env/lib/a", "a")}), fails("locked"));
    Site hook = site();
    hook.wait_for_client = false;
    EXPECT_EQ(journal::apply(hook, {file("/env/lib/a", "a")}).changes.size(), 1U);
  }
  EXPECT_THAT(try_apply({file("/env/lib/b", "b")}), fails("half-applied"));
}

TEST_F(ClientEntryTest, FormatOneIsUndone) {
  const std::string json = test::read_file(RPATHFIX_SOURCE_DIR "/tests/journal/client-version-1/client.json");
  mac.write(journal + "/client/client.json", json);
  mac.symlink(journal + "/client/python", "python3.11");
  mac.symlink("/env/bin/python", "/usr/bin/false");
  std::filesystem::rename(mac.at(package), mac.at(mac.folder("/cache/.rpathfix-aside.0a1b2c3d") + "/tools-1.0-0"));
  const Receipt receipt = undo(site());
  expect_state("the only copy", "python3.11");
  EXPECT_EQ(env::in_words(receipt.package_changes.back()), "removed tools 1.0");
  EXPECT_EQ(to_json(parse_client_record(json, "it")), json);
}

TEST_F(ClientEntryTest, ADamagedEntryMovesNothingAndSaysHowToGiveUp) {
  const std::string json = test::read_file(RPATHFIX_SOURCE_DIR "/tests/journal/client-version-1/client.json");
  const auto with = [&](const std::string& from, const std::string& to) {
    return with_new_checksum(std::string(json).replace(json.find(from), from.size(), to));
  };
  const Snapshot before = mac.snapshot();
  for (const std::string& damaged : {json.substr(0, 40), with("0a1b2c3d", "/../x"), with("/cache/", "/cache/../"),
                                     with("/cache/tools-1.0-0", "/"), with(R"("version":1)", R"("version":2)")}) {
    mac.write(journal + "/client/client.json", damaged);
    EXPECT_THAT(try_undo(), fails("malformed", "rpathfix/client elsewhere"));
    EXPECT_EQ(mac.snapshot(), before);
  }
}

}  // namespace
}  // namespace rpathfix::journal
