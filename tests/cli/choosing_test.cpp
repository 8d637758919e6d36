// Which environments a command works on.
#include <fmt/format.h>

#include "command.h"

namespace rpathfix::test {
namespace {

class Choosing : public WithCommand {
 protected:
  std::string add_workspace_env(const std::string& name) const {
    mac.write(workspace + "/pixi.toml", "");
    mac.write(fmt::format("{}/.pixi/envs/{}/conda-meta/history", workspace, name), "");
    return fmt::format("{}/.pixi/envs/{}", workspace, name);
  }

  std::string chosen_by(const Words& words) const {
    return json(words).at_pointer("/envs/0/prefix").as_string().c_str();
  }

  const std::string workspace = SmallMac::home + "/work";
};

TEST_F(Choosing, EveryEnvironmentThatIsNamedIsCheckedAndRepaired) {
  mac.add_tool();
  const std::string lab = mac.add_environment("lab");
  mac.add_environment("unasked");
  for (const Words& words :
       std::vector<Words>{{"-n", "base", "-n", "lab"}, {"-p", base, "-p", lab}, {"-nlab", "-p", base}}) {
    EXPECT_EQ(rpathfix(words).status, 1);
    EXPECT_EQ(json(words).at("envs").as_array().size(), 2);
  }
  EXPECT_EQ(json({"-p", base, "-n", "base"}).at("envs").as_array().size(), 1);
  EXPECT_EQ(rpathfix({"fix", "-y", "-n", "base", "-n", "lab"}).status, 0);
  EXPECT_EQ(rpathfix({"-n", "base"}).status, 0);
}

TEST_F(Choosing, NoneOfSeveralIsDroppedInSilence) {
  const std::string lab = mac.add_environment("lab");
  for (Words words :
       std::vector<Words>{{"undo"}, {"explain"}, {"tree", SmallMac::python}, {"hook", "--strict", "bin/python"}}) {
    words.insert(words.end(), {"-p", base, "-p", lab});
    EXPECT_THAT(rpathfix(words, "Killed: 9").err, HasSubstr("works on one environment")) << words.front();
  }
  EXPECT_THAT(rpathfix({"check", "libfoo", "-p", base, "-p", lab}).err, HasSubstr("no import or package of " + lab));
}

TEST_F(Choosing, AReportOfAllEndsWithALineForEach) {
  EXPECT_THAT(rpathfix({"--all-envs"}).out, testing::EndsWith("\n\nbase  python 3.9  arm64  no problems\n"));
  mac.add_tool();
  mac.add_environment("lab");
  EXPECT_THAT(rpathfix({"--all-envs"}).out,
              testing::EndsWith("\n\nbase  python 3.9  arm64  broken: 1 problem, 1 safe repair\n"
                                "lab   no python   -      nothing was checked\n"));
}

TEST_F(Choosing, WhySaysWhichEnvironmentEachAnswerIsFor) {
  const std::string lab = mac.add_environment("lab");
  mac.write(lab + "/lib/libfoo.1.dylib", mac.read(SmallMac::libfoo));
  EXPECT_THAT(rpathfix({"why", "libfoo", "--all-envs"}).out,
              testing::AllOf(HasSubstr("environment  base (" + base), HasSubstr("environment  lab (" + lab)));
}

TEST_F(Choosing, APixiWorkspaceStandsForItsDefaultOrItsOnlyEnvironment) {
  const std::string gpu = add_workspace_env("gpu");
  EXPECT_EQ(chosen_by({"-p", workspace}), gpu);
  add_workspace_env("test");
  EXPECT_THAT(rpathfix({"-p", workspace}).err, HasSubstr("has no default environment"));
  const std::string usual = add_workspace_env("default");
  mac.folder(workspace + "/src");
  EXPECT_EQ(chosen_by({"--cwd", workspace, "-p", "."}), usual);
  EXPECT_EQ(chosen_by({"-p", workspace + "/pixi.toml"}), usual);
  EXPECT_EQ(chosen_by({"--cwd", workspace + "/src"}), usual);
}

TEST_F(Choosing, AWorkspaceWinsOverAnActiveBaseAlone) {
  const std::string usual = add_workspace_env("default");
  EXPECT_EQ(chosen_by({"--cwd", workspace, "--env", "CONDA_PREFIX=" + base}), usual);
  EXPECT_EQ(chosen_by({"--cwd", workspace, "--env", "VIRTUAL_ENV=" + base}), base);
  for (const std::string& active : {mac.add_environment("lab"), add_workspace_env("gpu")})
    EXPECT_EQ(chosen_by({"--cwd", workspace, "--env", "CONDA_PREFIX=" + active}), active);
}

TEST_F(Choosing, PixisGlobalToolsAreNoWorkspace) {
  mac.write(SmallMac::home + "/.pixi/envs/ripgrep/conda-meta/history", "");
  EXPECT_EQ(chosen_by({"--cwd", SmallMac::home, "--env", "CONDA_PREFIX=" + base}), base);
}

}  // namespace
}  // namespace rpathfix::test
