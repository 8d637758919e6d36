#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <future>

#include "command.h"

namespace rpathfix::test {
namespace {

class Fix : public WithCommand {
 protected:
  Fix() {
    mac.add_tool();
    broken_ = mac.snapshot();
  }
  bool untouched() const { return mac.snapshot() == broken_; }

  void stop_before_the_last_step() const {
    ASSERT_EQ(rpathfix({"fix", "-p", base, "-y"}).status, 0);
    const std::filesystem::path journal = mac.at(base + "/conda-meta/rpathfix");
    std::filesystem::rename(journal / "applied/1", journal / "pending");
  }

 private:
  std::map<std::string, std::string> broken_;
};

TEST_F(Fix, AppliesWithYesAndSaysHowToUndo) {
  const Ran ran = rpathfix({"fix", "-p", base, "--yes"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, HasSubstr("rpathfix undo -p " + base + " --sysroot " + mac.root()));
  EXPECT_EQ(rpathfix({"-p", base}).status, 0);
  EXPECT_THAT(rpathfix({"undo", "--list", "-p", base}).out, HasSubstr("bin/tool"));

  EXPECT_EQ(rpathfix({"undo", "-p", base}).status, 0);
  EXPECT_TRUE(untouched());
  EXPECT_EQ(rpathfix({"undo", "-p", base}).status, 2);
}

TEST_F(Fix, ADryRunExitsOneEvenWithYes) {
  const Ran ran = rpathfix({"fix", "-p", base, "--dry-run", "--yes"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, HasSubstr("bin/tool"));
  EXPECT_TRUE(untouched());
}

TEST_F(Fix, WithNoTerminalAPipedYesIsNoAnswer) {
  const Ran ran = rpathfix({"fix", "-p", base}, "y\n");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("--yes"));
  EXPECT_TRUE(untouched());
  EXPECT_EQ(rpathfix({"fix", "-p", mac.add_environment("healthy")}).status, 2);
}

TEST_F(Fix, OnATerminalOnlyYesIsYes) {
  for (const char* answer : {"n\n", "\n", "yesterday\n", ""}) {
    const Ran ran = on_terminal({"fix", "-p", base}, answer);
    EXPECT_EQ(ran.status, 1) << answer;
    EXPECT_LT(ran.out.find("bin/tool"), ran.out.find("[y/N]"));
    EXPECT_THAT(ran.out, HasSubstr("Nothing was changed"));
    EXPECT_TRUE(untouched());
  }
  EXPECT_EQ(on_terminal({"fix", "-p", base}, " Yes\n").status, 0);
  EXPECT_FALSE(untouched());
  EXPECT_THAT(on_terminal({"fix", "-p", base}).out, Not(HasSubstr("[y/N]")));
}

TEST_F(Fix, RepairsWhatItCanAndExitsOneForTheRest) {
  mac.module("m", {.needs = {{"@rpath/libgone.dylib"}}});
  EXPECT_EQ(rpathfix({"fix", "-p", base, "-y"}).status, 1);
  EXPECT_EQ(rpathfix({"tree", SmallMac::tool}).status, 0);
}

TEST_F(Fix, EveryCommandThatMeetsAnInterruptedRepairExitsThreeUntilItIsUndone) {
  const std::string error = json({"tree", SmallMac::tool}).at("dyld_message").as_string().c_str();
  stop_before_the_last_step();

  for (const Words& words : std::vector<Words>{{"check", "-p", base},
                                               {"check", SmallMac::tool, "--format", "json"},
                                               {"explain"},
                                               {"tree", SmallMac::tool},
                                               {"fix", "-p", base, "-y"},
                                               {"undo", "-p", base, "--list"},
                                               {"edit", "--sign", SmallMac::tool},
                                               {"hook", "--strict", "-p", base, "bin/tool"},
                                               {"envs"}}) {
    const Ran ran = rpathfix(words, error);
    EXPECT_EQ(ran.status, 3) << testing::PrintToString(words);
    EXPECT_THAT(ran.err, HasSubstr("rpathfix undo -p " + base)) << testing::PrintToString(words);
  }
  mac.remove(base + "/.messages.txt");
  EXPECT_EQ(rpathfix({"hook", "--fix", "-p", base, "bin/tool"}).status, 0);
  EXPECT_THAT(mac.read(base + "/.messages.txt"), HasSubstr("rpathfix undo -p " + base));
  mac.remove(base + "/.messages.txt");
  EXPECT_EQ(rpathfix({"undo", "-p", base}).status, 0);
  EXPECT_TRUE(untouched());
  EXPECT_EQ(rpathfix({"-p", base}).status, 1);
}

TEST_F(Fix, ARepairThatIsStillAtWorkIsNotCalledHalfApplied) {
  stop_before_the_last_step();
  const int lock = ::open(mac.at(base).c_str(), O_RDONLY | O_CLOEXEC);
  ASSERT_EQ(::flock(lock, LOCK_EX), 0);
  for (const Words& words :
       std::vector<Words>{{"-p", base}, {"fix", "-p", base, "-y"}, {"edit", "--sign", SmallMac::tool}}) {
    const Ran ran = rpathfix(words);
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, HasSubstr("another rpathfix"));
  }
  EXPECT_EQ(json({"undo", "--list", "-p", base}).at_pointer("/repairs/0/state"), "running");
  ::close(lock);
}

TEST_F(Fix, UndoNamesTheFlagThatGetsPastAChangedFile) {
  const std::string spare = mac.write(base + "/bin/spare", mac.read(SmallMac::tool), 0755);
  ASSERT_EQ(rpathfix({"fix", "-p", base, "-y"}).status, 0);
  mac.write(spare, "reinstalled");
  const Ran refused = rpathfix({"undo", "-p", base});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("`rpathfix undo -p " + base + " --sysroot " + mac.root() + " --skip-changed 1`"));

  EXPECT_EQ(json({"undo", "-p", base, "--skip-changed", "1"}).at_pointer("/repairs/0/changes/0/skipped"), true);
  EXPECT_EQ(mac.read(spare), "reinstalled");
  mac.remove(spare);
  EXPECT_TRUE(untouched());
}

TEST_F(Fix, AnOutputThatCannotBeWrittenIsStatusTwoOnlyIfNothingWasChanged) {
  const auto unheard = [&](const Words& words) {
    Words all = {"sh", "-c", R"(exec "$@" 1</dev/null)", "sh"};
    for (const std::string& word : line(words)) all.push_back(word);
    const Ran ran = run(all);
    EXPECT_THAT(ran.err, HasSubstr("standard output"));
    return ran.status;
  };
  EXPECT_EQ(unheard({"fix", "-p", base, "-y"}), 2);
  EXPECT_TRUE(untouched());
  EXPECT_EQ(unheard({"fix", "-p", base, "-y", "--format", "json"}), 0);
  EXPECT_FALSE(untouched());
  EXPECT_EQ(unheard({"undo", "-p", base}), 0);
  EXPECT_TRUE(untouched());
  EXPECT_EQ(unheard({"hook", "--strict", "--fix", "-p", base, "bin/tool", "--format", "json"}), 0);
  EXPECT_EQ(unheard({"edit", SmallMac::tool, "-add_rpath", "/x", "--format", "json"}), 0);
}

TEST_F(Fix, OfFixesThatRaceOneRepairsAndNoneSaysThatErrorsRemain) {
  std::vector<std::future<Ran>> racers(6);
  for (auto& racer : racers)
    racer = std::async(std::launch::async, [&] { return rpathfix({"fix", "-p", base, "-y"}); });
  for (auto& racer : racers) {
    const Ran ran = racer.get();
    EXPECT_THAT(ran.status, testing::AnyOf(0, 2)) << ran.out << ran.err;
  }
  EXPECT_EQ(json({"undo", "--list", "-p", base}).at("repairs").as_array().size(), 1U);
  EXPECT_EQ(rpathfix({"-p", base}).status, 0);
}

TEST_F(Fix, AFrozenEnvironmentExitsTwo) {
  mac.write(base + "/conda-meta/frozen", "");
  const Ran ran = rpathfix({"fix", "-p", base, "-y"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("frozen"));
}

}  // namespace
}  // namespace rpathfix::test
