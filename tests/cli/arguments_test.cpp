#include <fmt/format.h>

#include "command.h"
#include "support/archive_writer.h"

namespace rpathfix::test {
namespace {

using Arguments = WithCommand;

TEST_F(Arguments, OptionsMayStandAnywhereAndCheckIsTheDefault) {
  const std::string tool = mac.add_tool();
  const Ran usual = rpathfix({"check", "-p", base, "--format", "json", tool});
  EXPECT_EQ(usual.status, 1);
  EXPECT_THAT(usual.out, HasSubstr("missing-rpath"));
  for (const Words& words : std::vector<Words>{{"-p", base, "--format", "json", "check", tool},
                                               {"check", tool, "--prefix=" + base, "--format=json"},
                                               {"-vp", base, tool, "-j1", "--format", "json"},
                                               {"-nbase", "--format", "json", "--", tool}}) {
    EXPECT_EQ(rpathfix(words).out, usual.out) << words.front();
  }
}

TEST_F(Arguments, ShortOptionsMayBeRunTogether) {
  mac.add_tool();
  EXPECT_EQ(rpathfix({"-yvp", base, "fix"}).status, 0);
  EXPECT_EQ(rpathfix({"-qp" + base}).status, 0);
}

TEST_F(Arguments, AnEmptyTmpdirCountsAsUnset) {
  variables.emplace_back("TMPDIR=");
  const Ran ran = rpathfix({"check", mac.write("/pen.conda", dot_conda({{"bin/pen", link_program()}}))});
  EXPECT_EQ(ran.status, 0) << ran.err;
}

TEST_F(Arguments, QuietPrintsOneLineForEachProblemAndOtherwiseNothing) {
  const auto said = [&](const Words& words) {
    const Ran ran = rpathfix(words);
    return fmt::format("{} {}{}", ran.status, ran.out, ran.err);
  };
  EXPECT_EQ(said({"-q", "--quick", "-p", base}), "0 ");
  const std::string tool = mac.add_tool();
  EXPECT_THAT(said({"-qp", base}), testing::MatchesRegex("1 error.missing-rpath.: [^\n]*\n"));
  EXPECT_THAT(said({"-q", "--all-envs"}), testing::StartsWith("1 base: error["));
  EXPECT_THAT(said({"tree", "-q", tool}), HasSubstr("Library not loaded: @rpath/libfoo.1.dylib\n"));
  EXPECT_THAT(said({"fix", "--dry-run", "-qp", base}), HasSubstr("bin/tool"));
  EXPECT_EQ(said({"fix", "-qyp", base}), "0 ");
  EXPECT_EQ(said({"tree", "-q", tool}), "0 ");
  EXPECT_THAT(said({"tree", "-q", mac.symlink(base + "/bin/gone", "nowhere")}),
              testing::MatchesRegex("1 [^\n]*: it cannot start: [^\n]*\n"));
}

TEST_F(Arguments, AValueOrAPathMayBeSpeltLikeACommand) {
  mac.add_environment("fix");
  mac.write("/undo", link_program({.needs = {{"/gone.dylib"}}}), 0755);
  EXPECT_EQ(rpathfix({"-n", "fix"}).status, 0);
  EXPECT_EQ(rpathfix({"check", "undo"}).status, 1);
  EXPECT_EQ(rpathfix({"--", "undo"}).status, 1);
}

TEST_F(Arguments, AMistakeExitsTwoAndIsNamedOnStandardError) {
  const std::vector<std::pair<Words, std::string>> mistakes = {
      {{"--frobnicate"}, "--frobnicate"},
      {{"check", "--yes"}, "check has no option --yes"},
      {{"-p"}, "-p needs a value"},
      {{"fix", "--dryrun"}, "did you mean --dry-run?"},
      {{"explain", "Library not loaded: @rpath/libz.dylib"}, "pbpaste | rpathfix explain"},
      {{"-p", ""}, "empty"},
      {{"--prefix="}, "needs a value"},
      {{"-p", "/nowhere"}, "/nowhere"},
      {{"-n", "nameless"}, "nameless"},
      {{"-p", base, "--all-envs"}, "cannot be used with --all-envs"},
      {{"-qv"}, "cannot be used with --verbose"},
      {{"fix", "-yp"}, "-p needs a value"},
      {{"edit", "/a", "-change", "old"}, "-change needs OLD NEW"},
      {{"edit", "-prepend_rpath", "/a", "--sign", "/b"}, "edit has no option -prepend_rpath"},
      {{"check", "-add_rpath", "/a"}, "check has no option -add_rpath"},
      {{"-p", base, "--macos", "sonoma"}, "sonoma"},
      {{"-p", base, "--arch", "riscv"}, "riscv"},
      {{"-p", base, "--ignore", "no-such-rule"}, "no-such-rule"},
      {{"-p", base, "--jobs", "0"}, "--jobs"},
      {{"-p", base, "--env", "LONELY"}, "NAME=VALUE"},
      {{"-p", base, "--format", "dot"}, "text, json, markdown or github"},
      {{"check"}, "no environment is active"},
      {{"tree"}, "--dlopen"},
      {{"tree", "/a", "/b"}, "'/b' is one argument too many"},
      {{"explain", "/no/such/paste"}, "/no/such/paste"},
      {{"undo", "1", "--list"}, "either"},
      {{"rules", "no-such-rule"}, "no-such-rule"},
      {{"chekc", "-p", base}, "Did you mean 'check'?"},
  };
  for (const auto& [words, complaint] : mistakes) {
    const Ran ran = rpathfix(words);
    EXPECT_EQ(ran.status, 2) << complaint;
    EXPECT_EQ(ran.out, "") << complaint;
    EXPECT_THAT(ran.err, HasSubstr(complaint));
  }
}

TEST_F(Arguments, AFailureIsAlsoJsonWhenJsonWasAskedFor) {
  EXPECT_EQ(json({"-p", "/no\"where\xff"}).at_pointer("/error/code"), "not-found");
  EXPECT_EQ(json({"--frobnicate"}).at_pointer("/error/code"), "bad-option");
}

TEST_F(Arguments, ASysrootHidesThisProcesssVariables) {
  variables.push_back("CONDA_PREFIX=" + base);
  EXPECT_EQ(rpathfix({"check"}).status, 2);
  EXPECT_EQ(rpathfix({"check", "--env", "CONDA_PREFIX=" + base}).status, 0);
}

TEST_F(Arguments, WithNoSysrootTheActiveEnvironmentIsChecked) {
  mac.add_tool();
  const Ran ran = run({"env", "-u", "VIRTUAL_ENV", "HOME=" + mac.at(SmallMac::home).string(),
                       "CONDA_PREFIX=" + mac.at(base).string(), RPATHFIX_COMMAND});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, HasSubstr("error[missing-rpath]"));
}

TEST_F(Arguments, HelpShowsExamplesAndDoesNoWork) {
  mac.add_tool();
  const auto before = mac.snapshot();
  const Ran ran = rpathfix({"fix", "-p", base, "--yes", "--help"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, HasSubstr("Examples:\n  rpathfix fix"));
  EXPECT_EQ(mac.snapshot(), before);
  EXPECT_EQ(rpathfix({"help", "fix"}).out, ran.out);
  EXPECT_THAT(rpathfix({"--version"}).out, testing::MatchesRegex("rpathfix [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

}  // namespace
}  // namespace rpathfix::test
