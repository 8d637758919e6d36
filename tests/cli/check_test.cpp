#include <unistd.h>

#include <array>

#include "command.h"

namespace rpathfix::test {
namespace {

using Check = WithCommand;

TEST_F(Check, AHealthyEnvironmentIsOneLine) {
  const Ran ran = rpathfix({"-p", base});
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(ran.out.find('\n'), ran.out.size() - 1) << ran.out;
  EXPECT_EQ(ran.err, "");
}

TEST_F(Check, ErrorsExitOneUnlessTheirRuleIsIgnored) {
  mac.add_tool();
  EXPECT_EQ(rpathfix({"-p", base}).status, 1);
  EXPECT_EQ(rpathfix({"--all-envs"}).status, 1);
  EXPECT_EQ(rpathfix({"-p", base, "--ignore", "missing-rpath"}).status, 0);
}

TEST_F(Check, MarkdownKeepsTheStatusAndHasNoColourOnATerminal) {
  mac.add_tool();
  const Ran ran = on_terminal({"-p", base, "--format", "markdown"});
  EXPECT_EQ(ran.status, 1);
  const std::string report = ran.out.substr(ran.out.find("### rpathfix"));
  EXPECT_THAT(report, HasSubstr("error[missing-rpath]"));
  EXPECT_THAT(report, Not(HasSubstr("\x1b[")));
  EXPECT_EQ(rpathfix({"envs", "--format", "markdown"}).status, 2);
}

TEST_F(Check, AnEmptyEnvironmentIsNotCalledSound) {
  const std::string empty = mac.add_environment("empty");
  for (const Ran& ran : {rpathfix({"-p", empty}), rpathfix({"fix", "--yes", "-p", empty})}) {
    EXPECT_EQ(ran.status, 0);
    EXPECT_THAT(ran.out, testing::StartsWith("Nothing was checked"));
  }
}

TEST_F(Check, EveryCleanVerdictOfAQuickRunSaysWhatWasLeftOut) {
  const std::string no_change = R"({"actions": {"UNLINK": [], "LINK": []}})";
  for (Words words : {Words{"check"}, {"fix", "--dry-run"}, {"tree", base + "/bin/python"}, {"preview"}}) {
    words.insert(words.end(), {"-p", base});
    EXPECT_THAT(rpathfix(words, no_change).err, Not(HasSubstr("--quick"))) << words.front();
    words.emplace_back("--quick");
    const Ran ran = rpathfix(words, no_change);
    EXPECT_EQ(ran.status, 0) << words.front() << ran.err;
    EXPECT_THAT(ran.err, HasSubstr("bad signatures were not looked for")) << words.front();
  }
}

TEST_F(Check, AWarningExitsZero) {
  mac.module("m", {.minos = "15.0", .sdk = "15.0"});
  EXPECT_EQ(json({"-p", base}).at_pointer("/findings/0/severity"), "warning");
  EXPECT_EQ(rpathfix({"-p", base}).status, 0);
}

TEST_F(Check, ExplainReadsAFileAPipeOrTheTerminal) {
  const std::string error = json({"tree", mac.add_tool()}).at("dyld_message").as_string().c_str();
  const Scratch here;
  const std::string file = here.at(here.write("/error.txt", error)).string();
  for (const Ran& ran : {rpathfix({"explain", file}), rpathfix({"explain"}, error), rpathfix({"explain", "-"}, error),
                         on_terminal({"explain"}, error + "\n")}) {
    EXPECT_EQ(ran.status, 1);
    EXPECT_THAT(ran.out, HasSubstr("missing-rpath"));
  }
  EXPECT_THAT(on_terminal({"explain"}).out, HasSubstr("Paste the error"));
}

TEST_F(Check, OutputThatCannotBeWrittenExitsTwo) {
  Words words = line({"-p", base});
  words.insert(words.begin(), {"sh", "-c", "\"$@\" 1</dev/null", "sh"});
  const Ran ran = run(words);
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("standard output"));
}

TEST_F(Check, AReaderThatHasGoneIsNoFailure) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  ::close(ends[0]);
  Words words = line({"-p", base});
  words.insert(words.begin(), {"bash", "-c", "\"$@\" >&" + std::to_string(ends[1]), "bash"});
  const Ran ran = run(words);
  ::close(ends[1]);
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(ran.err, "");
}

TEST_F(Check, EveryListedRuleCanBeExplained) {
  const boost::json::value rules = json({"rules"});
  const std::string listing = rpathfix({"rules"}).out;
  ASSERT_FALSE(rules.at("rules").as_array().empty());
  for (const boost::json::value& rule : rules.at("rules").as_array()) {
    const std::string name = rule.at("name").as_string().c_str();
    EXPECT_THAT(listing, HasSubstr("  " + name + " "));
    EXPECT_THAT(rpathfix({"rules", name}).out, testing::StartsWith(name + ": "));
  }
}

TEST_F(Check, TooFewDescriptorsAreNoDamage) {
  for (int i = 0; i < 100; ++i) mac.module("m" + std::to_string(i), {.needs = {{"@rpath/libfoo.1.dylib"}}});
  for (const char* most : {"4", "5", "6"}) {
    Words words = {"sh", "-c", R"(ulimit -n "$0" && exec "$@")", most};
    for (const std::string& word : line({"-p", base, "--jobs", "16"})) words.push_back(word);
    const Ran ran = run(words);
    EXPECT_NE(ran.status, 1) << ran.out;
    if (ran.status != 2) continue;
    EXPECT_THAT(ran.err, HasSubstr("Too many open files"));
  }
}

TEST_F(Check, SettingsThatCannotBeReadAreNamedWhereEnvironmentsAreLookedFor) {
  mac.write("/Users/a/.condarc", "envs_dirs:\n\t- /work\n");
  const std::string warning = "/Users/a/.condarc is not valid YAML (line 2";
  EXPECT_THAT(rpathfix({"envs"}).err, HasSubstr(warning));
  EXPECT_THAT(rpathfix({"-n", "deep"}).err, HasSubstr(warning));
  EXPECT_THAT(rpathfix({"-p", base}).err, Not(HasSubstr(warning)));
}

}  // namespace
}  // namespace rpathfix::test
