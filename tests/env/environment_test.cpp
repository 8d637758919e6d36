#include "env/environment.h"

#include <fmt/format.h>

#include "env/fixture.h"

namespace rpathfix::env {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class EnvironmentTest : public CondaTest {
 protected:
  void write_history(const std::string& prefix, const std::vector<std::string>& commands) const {
    std::string text;
    for (const std::string& command : commands) text += "==> 2024-01-01 09:00:00 <==\n# cmd: " + command + "\n";
    mac.write(prefix + "/conda-meta/history", text);
  }
  void write_pkg_configs(const std::string& name, int count, const std::string& prefix) const {
    for (int i = 0; i < count; ++i) {
      mac.write(fmt::format("{}/lib/pkgconfig/{}{}.pc", base, name, i), "prefix=" + prefix);
    }
  }
};

TEST_F(EnvironmentTest, HasARealPrefixAndAName) {
  mac.symlink("/link", make_environment(base + "/envs/geo"));
  EXPECT_EQ(environment("/LINK/").prefix(), base + "/envs/geo");
  EXPECT_EQ(environment("/link").name(), "geo");
  EXPECT_EQ(environment().name(), "base");
  EXPECT_EQ(environment(home_folder).kind(), Kind::folder);
}

TEST_F(EnvironmentTest, FindsPythonWithoutItsLinkAndEachSitePackagesOnce) {
  mac.write(base + "/bin/python3.11", "");
  mac.write(base + "/bin/python3.11-config", "");
  mac.folder(base + "/lib/python3.11/site-packages");
  mac.symlink(base + "/lib/python3.1", "python3.11");
  mac.folder(base + "/lib/python2.7/site-packages");
  EXPECT_EQ(environment().python(), base + "/bin/python3.11");
  EXPECT_THAT(environment().site_packages(),
              ElementsAre(base + "/lib/python3.11/site-packages", base + "/lib/python2.7/site-packages"));
}

TEST_F(EnvironmentTest, AVenvRunsThePythonOfItsBase) {
  mac.write("/v/pyvenv.cfg",
            "home = " + base + "/bin\nuv = 0.5\nversion_info = 3.9.7\ninclude-system-site-packages = true\n");
  const std::string python = mac.write(base + "/bin/python3.9", "");
  mac.symlink("/v/bin/python", python);
  const Environment& venv = environment("/v");
  EXPECT_THAT(venv.venv().value(),
              testing::FieldsAre(base + "/bin", base, "/v/bin/python", python, false, true, true, "3.9.7"));
  EXPECT_EQ(venv.python(), python);
  EXPECT_EQ(venv.client(), Client::uv);
  EXPECT_EQ(environment_holding(disk(), "/v/bin/python"), "/v");
}

TEST_F(EnvironmentTest, AVenvNamesABaseThatIsGone) {
  mac.write("/v/pyvenv.cfg", "home = /gone/anaconda3/bin\n");
  mac.symlink("/v/bin/python", "/gone/anaconda3/bin/python3.8");
  EXPECT_EQ(environment("/v").python(), "");
  EXPECT_EQ(environment("/v").venv()->base_prefix, "/gone/anaconda3");
  EXPECT_EQ(environment("/v").venv()->target, "/gone/anaconda3/bin/python3.8");
  mac.write("/v/bin/python", "");
  EXPECT_TRUE(environment("/v").venv()->copied);
}

TEST_F(EnvironmentTest, ARootDoesNotHoldItsCacheOrItsEnvironments) {
  const std::string geo = make_environment(base + "/envs/geo");
  EXPECT_EQ(environment_holding(disk(), base + "/lib/gone/a.so"), base);
  EXPECT_EQ(environment_holding(disk(), geo + "/lib/a.so"), geo);
  EXPECT_EQ(environment_holding(disk(), base + "/envs/removed/lib/a.so"), std::nullopt);
  EXPECT_EQ(environment_holding(disk(), base + "/pkgs/a-1-0/lib/a.so"), std::nullopt);
  EXPECT_EQ(environment_holding(disk(), "a.so"), std::nullopt);
}

TEST_F(EnvironmentTest, TheClientIsTheOneThatChangedItLast) {
  write_history("/e", {"/opt/c/bin/conda create -p /e", "/opt/c/bin/mamba install a"});
  EXPECT_EQ(environment("/e").client(), Client::mamba);
  record("a", R"("build_string": "h0_0")", make_environment("/m"));
  EXPECT_EQ(environment("/m").client(), Client::micromamba);
  EXPECT_EQ(environment(make_environment("/w/.pixi/envs/default")).client(), Client::pixi);
  mac.write(home_folder + "/.pixi/manifests/pixi-global.toml", "");
  EXPECT_EQ(environment(make_environment(home_folder + "/.pixi/envs/git")).client(), Client::pixi_global);
}

TEST_F(EnvironmentTest, AnInstallersOwnMicromambaIsNotTheClient) {
  mac.write(base + "/bin/conda", "");
  write_history(base, {base + "/micromamba install --offline"});
  EXPECT_EQ(environment().client(), Client::conda);
}

TEST_F(EnvironmentTest, AnyMarkerFreezesIt) {
  EXPECT_EQ(environment().frozen(), std::nullopt);
  mac.write(base + "/conda-meta/frozen", "not JSON");
  EXPECT_EQ(environment().frozen(), "");
  mac.write(base + "/conda-meta/frozen", R"({"message": "managed by IT"})");
  EXPECT_EQ(environment().frozen(), "managed by IT");
}

TEST_F(EnvironmentTest, FormerPrefixesComeBestEvidenceFirst) {
  write_history(base, {"conda create -p /by/history"});
  mac.write(base + "/bin/pip", "#!/by/shebang/bin/python3.9\n");
  write_pkg_configs("old", 2, "/by/pkgconfig");
  mac.write(base + "/conda-meta/pixi_env_prefix", "/by/pixi/conda-meta");
  EXPECT_THAT(environment().former_prefixes().folders,
              ElementsAre("/by/pixi", "/by/pkgconfig", "/by/shebang", "/by/history"));
}

TEST_F(EnvironmentTest, AFormerPrefixWithASpaceShowsInAShellRelay) {
  mac.write(base + "/bin/pip", "#!/bin/sh\n'''exec' \"/old env/bin/python\" \"$0\" \"$@\"\n");
  EXPECT_THAT(environment().former_prefixes().folders, ElementsAre("/old env"));
}

TEST_F(EnvironmentTest, AStrayFileOrAnAliasIsNoFormerPrefix) {
  mac.symlink("/alias", base);
  write_pkg_configs("alias", 6, "/alias");
  write_pkg_configs("stray", 1, "/Users/builder/work");
  write_pkg_configs("sloppy", 6, "/usr/local");
  EXPECT_THAT(environment().former_prefixes().folders, IsEmpty());
}

}  // namespace
}  // namespace rpathfix::env
