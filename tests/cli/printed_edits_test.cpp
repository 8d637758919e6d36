// Each edit that a report prints is run just as it is written.
#include <random>

#include <fmt/format.h>

#include "command.h"
#include "rpathfix/rpathfix.h"

namespace rpathfix::test {
namespace {

class PrintedEdits : public WithCommand {
 protected:
  PrintedEdits() { options.macos = "26.0"; }

  std::string library(const std::string& path, Spec spec = {}) const {
    spec.id = "@rpath/" + path.substr(path.rfind('/') + 1);
    return mac.write(path, link_dylib(spec));
  }
  std::string program(const std::string& path, Spec spec) const {
    spec.sdk = "26.0";
    return mac.write(path, link_program(spec), 0755);
  }
  bool loads(const std::string& file) const { return Inspector(options).trace(file).loads(); }
  Finding first_finding(const std::string& file) const { return Inspector(options).check({file}).findings().at(0); }

  /// False if no cure is an edit.
  static bool run_edits(const Finding& finding) {
    for (const Cure& cure : finding.cures()) {
      if (cure.steps().empty() || cure.steps().front().at(1) != "edit") continue;
      EXPECT_EQ(cure.basis(), "simulated");
      for (Words step : cure.steps()) {
        step.front() = RPATHFIX_COMMAND;
        output_of(step);
      }
      return true;
    }
    return false;
  }

  Options options = mac.options();
};

TEST_F(PrintedEdits, DroppingADuplicateKeepsTheOrderOfTheSearch) {
  library("/t/fresh/libq.dylib", {.exports = {"_a", "_b"}});
  library("/t/stale/libq.dylib", {.exports = {"_a"}});
  const std::string tool = program("/t/tool", {.needs = {{"@rpath/libq.dylib", {"_b"}}},
                                               .rpaths = {"/t/fresh", "/t/stale", "/t/fresh", "/t/stale"}});
  ASSERT_TRUE(run_edits(first_finding(tool)));
  EXPECT_THAT(output_of({"llvm-objdump", "--macho", "--rpaths", mac.at(tool).string()}),
              testing::EndsWith(":\n/t/fresh\n/t/stale\n"));
  EXPECT_TRUE(loads(tool));
}

TEST_F(PrintedEdits, AFileWithNoRoomGetsNone) {
  library("/t/libraries-that-came-with-the-tool/libq.dylib");
  const Spec spec = {.needs = {{"@rpath/libq.dylib"}}, .padding = 0};
  const std::string tight = program("/t/tight", spec);
  EXPECT_FALSE(run_edits(first_finding(tight)));
  const std::string roomy = program("/t/roomy", {.needs = spec.needs});
  EXPECT_TRUE(run_edits(first_finding(roomy)));
  EXPECT_TRUE(loads(roomy));
}

TEST_F(PrintedEdits, OneCureAlsoMendsWhatItUncovers) {
  library("/t/lib/libq.dylib", {.needs = {{"/Users/builder/libr.dylib"}}});
  library("/t/lib/libr.dylib");
  const std::string tool = program("/t/bin/tool", {.needs = {{"@rpath/libq.dylib"}}});
  ASSERT_TRUE(run_edits(first_finding(tool)));
  EXPECT_TRUE(loads(tool));
}

TEST_F(PrintedEdits, OneThatLeavesTheProgramBrokenIsOnlyMentioned) {
  library("/t/lib/libq.dylib", {.needs = {{"@rpath/libnowhere.dylib"}}});
  const Finding finding = first_finding(program("/t/bin/tool", {.needs = {{"@rpath/libq.dylib"}}}));
  EXPECT_FALSE(run_edits(finding));
  EXPECT_THAT(finding.help(), testing::Contains(HasSubstr("tool would still fail, on libnowhere.dylib")));
}

TEST_F(PrintedEdits, InRandomFoldersEveryOneMakesItsProgramLoad) {
  const Words folders = {"lib", "lib64", "libexec", "bin"};
  const Words names = {"@rpath/libq.dylib", "libq.dylib", "/Users/builder/libq.dylib", "@loader_path/libs/libq.dylib"};
  int offered = 0;
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    const auto any_of = [&](const Words& words) { return words[random() % words.size()]; };
    const std::string top = fmt::format("/Users/a/t{}/", seed);
    library(top + any_of(folders) + "/libq.dylib", {.exports = {"_a"}});
    library(top + any_of(folders) + "/libq.dylib", {.exports = {"_a", "_b"}});
    Spec spec = {.needs = {{any_of(names), {"_b"}}}};
    spec.padding = random() % 3 == 0 ? 0 : spec.padding;
    for (auto count = random() % 4; count > 0; --count) spec.rpaths.push_back("@loader_path/../" + any_of(folders));
    const std::string tool = program(top + "bin/tool", spec);
    if (loads(tool) || !run_edits(first_finding(tool))) continue;
    ++offered;
    EXPECT_TRUE(loads(tool)) << "seed " << seed;
  }
  EXPECT_GE(offered, 10);
}

}  // namespace
}  // namespace rpathfix::test
