#include "installers/spelling_test.h"

namespace rpathfix::installers {
namespace {

class Pixi : public SpellingTest {
 protected:
  Pixi() { use("default"); }

  void use(const std::string& name) {
    prefix = "/w/.pixi/envs/" + name;
    record("a", R"("subdir": "osx-arm64")", prefix);
    mac.write(prefix + "/conda-meta/pixi", R"({"manifest_path": "/w/pixi.toml"})");
  }

  void lock(const std::string& platform) const {
    mac.write("/w/pixi.lock",
              "version: 7\nenvironments:\n  default:\n    packages:\n      linux-64:\n"
              "      - conda: https://pkgs.example/c/linux-64/b-2.0-h0_0.conda\n      " +
                  platform +
                  ":\n"
                  "      - conda: https://pkgs.example/c/osx-arm64/b-1.0-h0_0.conda\n      - pypi: "
                  "https://pkgs.example/w.whl\n");
  }

  /// The feature that `pixi add b` is given in the environment "test".
  std::string feature_in(const std::string& manifest) {
    use("test");
    mac.write("/w/pixi.toml", manifest);
    const Words add = spelt({Install{{{"b"}}}}).steps.at(0);
    const auto option = std::ranges::find(add, "--feature");
    return option == add.end() ? "" : *(option + 1);
  }
};

TEST_F(Pixi, IsPointedAtItsWorkspaceEvenAfterAMove) {
  use("test");
  EXPECT_THAT(lines(again({"a"})), ElementsAre("pixi reinstall --manifest-path /w/pixi.toml --environment test a"));
  mac.write(prefix + "/conda-meta/pixi", R"({"manifest_path": "/moved/pixi.toml"})");
  EXPECT_THAT(lines(again({"a"})), ElementsAre(StartsWith("pixi reinstall --manifest-path /w --")));
}

TEST_F(Pixi, PutsBackWhatTheLockFileHasAndAddsAnythingElseForOnePlatform) {
  lock("osx-arm64");
  EXPECT_THAT(lines(Install{{{"b=1.0=h0_0"}}}),
              ElementsAre("pixi reinstall --manifest-path /w/pixi.toml --environment default b"));
  EXPECT_THAT(lines(Install{{{"b=2.0"}}}),
              ElementsAre("pixi add --manifest-path /w/pixi.toml --platform osx-arm64 b=2.0"));
  lock("osx-arm64-macos-14-0");
  EXPECT_THAT(lines(Install{{{"b=2.0"}}}), ElementsAre(HasSubstr("--platform osx-arm64-macos-14-0 ")));
  mac.write("/w/pixi.lock", "<<<<<<< HEAD\n: [");
  EXPECT_THAT(lines(Install{{{"b=1.0"}}}), ElementsAre(EndsWith("--platform osx-arm64 b=1.0")));
}

TEST_F(Pixi, AChangeOfTheLockFileIsFollowedByAnInstall) {
  use("test");
  const std::string install = "pixi install --manifest-path /w/pixi.toml --environment test";
  EXPECT_THAT(lines(Install{{{"b"}}}), ElementsAre(StartsWith("pixi add"), install));
  EXPECT_THAT(lines(again({"a"}, Refetch::Goal::newest)), ElementsAre(StartsWith("pixi update"), install));
}

TEST_F(Pixi, AddsToAFeatureThatReachesTheEnvironmentAndFewOthers) {
  const std::string environments = "[environments]\ntest = ['py', 'test']\nother = {features = ['py']}\n";
  EXPECT_EQ(feature_in(environments), "test");
  EXPECT_EQ(feature_in("\xEF\xBB\xBF[environments]\r\ntest = ['t']\r\n"), "t");
  EXPECT_EQ(feature_in(environments + "[feature.py.dependencies]\nb = '*'\n"), "py");
  EXPECT_EQ(feature_in(environments + "[target.osx-arm64.dependencies]\nb = '*'\n"), "");
  EXPECT_EQ(feature_in("[dependencies]\nb = '*'\n[environments.test]\nfeatures = ['t']\nno-default-feature = true\n"),
            "t");
  EXPECT_EQ(feature_in("[project]\nname = 'w'\n[tool.pixi.environments]\ntest = ['t']\n"), "t");
  std::string deep;
  for (int i = 0; i < 200'000; ++i) deep += "a.";
  for (const std::string& bad : {std::string("[environments"), "a = " + std::string(200'000, '['), deep + "a = 1"})
    EXPECT_EQ(feature_in(bad), "");
}

TEST_F(Pixi, LeavesAWheelOfPipsToPip) {
  for (const auto& [installer, program] :
       {std::pair{"pip", "/w/.pixi/envs/default/bin/python -m pip"}, {"uv-pixi", "pixi reinstall"}}) {
    mac.write(prefix + "/lib/python3.9/site-packages/p-1.0.dist-info/INSTALLER", installer);
    mac.write(prefix + "/lib/python3.9/site-packages/p-1.0.dist-info/RECORD", "p.py,,\n");
    EXPECT_THAT(lines(again({"p"})), ElementsAre(StartsWith(program)));
  }
}

}  // namespace
}  // namespace rpathfix::installers
