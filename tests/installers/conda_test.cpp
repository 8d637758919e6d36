#include "installers/spelling_test.h"

namespace rpathfix::installers {
namespace {

class Conda : public SpellingTest {
 protected:
  void use_micromamba() {
    prefix = "/e";
    record("a", R"("build_string": "h0_0", "link": {"source": "/pkgs/a"})", prefix);
  }

  void install_client(const std::string& name, const std::string& version) {
    mac.write(base + "/bin/" + name, "");
    record(name, R"("version": ")" + version + '"');
  }
};

TEST_F(Conda, NamesTheExactBuildAndQuotesThePrefix) {
  prefix = "/my $(envs)";
  record("a", "", prefix);
  EXPECT_THAT(lines(again({"a"})),
              ElementsAre("conda install -p '/my $(envs)' -c conda-forge --force-reinstall a=1.0=h0_0"));
}

TEST_F(Conda, AnUpdateNamesAChannelThatNoSettingListsAndNoNameIsAnOption) {
  record("--all");
  EXPECT_THAT(lines(again({"--all"}, Refetch::Goal::newest)),
              ElementsAre("conda update -p " + base + " -c conda-forge all"));
  mac.write(base + "/.condarc", "channels: [bioconda, conda-forge]\n");
  EXPECT_THAT(lines(again({"--all"}, Refetch::Goal::newest)), ElementsAre("conda update -p " + base + " all"));
}

TEST_F(Conda, MicromambaDownloadsBeforeItForcesAReinstall) {
  use_micromamba();
  const std::string start =
      "micromamba install -p /e --no-allow-uninstall --allow-downgrade -c conda-forge --force-reinstall ";
  Refetch refetch = again({"a"});
  EXPECT_THAT(lines(refetch), ElementsAre(start + "a=1.0=h0_0"));
  refetch.is_cached = false;
  EXPECT_THAT(lines(refetch), ElementsAre(start + "--download-only a=1.0=h0_0", start + "a=1.0=h0_0"));
}

TEST_F(Conda, MicromambaNeedsAPythonOnlyWhilePipIsInstalled) {
  use_micromamba();
  EXPECT_FALSE(needs_python(Site(environment(prefix), variables)));
  record("pip", R"("build_string": "h0_0")", prefix);
  EXPECT_TRUE(needs_python(Site(environment(prefix), variables)));
}

TEST_F(Conda, AClientIsToldTheSubdirThatASettingHides) {
  const Install install{.specs = {{"a"}}, .subdir = "osx-64"};
  EXPECT_THAT(lines(install), ElementsAre(StartsWith("env CONDA_SUBDIR=osx-64 conda install")));
  use_micromamba();
  EXPECT_THAT(lines(install), ElementsAre(HasSubstr("--platform osx-64")));
}

TEST_F(Conda, NoCommandDependsOnABrokenClient) {
  record("a");
  mac.write(base + "/bin/conda", "");
  damage = ClientDamage::client;
  EXPECT_THAT(lines(again({"a"})), ElementsAre(HasSubstr("--download-only"), StartsWith("micromamba install")));
  EXPECT_THAT(spelt({again({"a"})}).remarks, Contains(HasSubstr("brew install micromamba")));
  damage = ClientDamage::solver;
  EXPECT_THAT(lines(again({"a"})), ElementsAre(StartsWith("conda install -p " + base + " --solver classic")));
  install_client("conda", "4.10.3");
  EXPECT_THAT(lines(again({"a"})), ElementsAre(Not(HasSubstr("--solver"))));
}

TEST_F(Conda, EachVersionRecreatesBesideTheOldEnvironmentInItsOwnWay) {
  prefix = make_environment(base + "/envs/e");
  const std::string create = "conda env create -p " + prefix + "-new -f e-new.yml";
  install_client("conda", "26.7.3");
  EXPECT_THAT(lines(Recreate{"osx-arm64"}),
              ElementsAre("sh -c 'conda env export -p " + prefix + " --from-history > e-new.yml'",
                          create + " --platform osx-arm64"));
  install_client("conda", "23.7.4");
  EXPECT_EQ(lines(Recreate{"osx-arm64"}).back(), "env CONDA_SUBDIR=osx-arm64 " + create);
}

TEST_F(Conda, AFrozenEnvironmentIsChangedOnlyWithItsMessageShown) {
  mac.write(base + "/conda-meta/frozen", R"({"message": "Ask Ada first."})");
  EXPECT_THAT(lines(Install{{{"a"}}}), ElementsAre(HasSubstr("--override-frozen")));
  EXPECT_THAT(spelt({Install{{{"a"}}}}).remarks, ElementsAre(HasSubstr("Ask Ada first.")));
  install_client("conda", "24.1.0");
  EXPECT_THAT(lines(Install{{{"a"}}}), ElementsAre(Not(HasSubstr("--override-frozen"))));
}

TEST_F(Conda, AChannelThatTheClientCannotBeToldGivesNoCommandThatDoesNothing) {
  record("a");
  Install move{{{.text = "a", .channel = "https://pkgs.example/team", .is_bound = true}}};
  install_client("conda", "26.7.3");
  EXPECT_THAT(lines(move), ElementsAre(EndsWith(" https://pkgs.example/team::a")));
  install_client("conda", "26.1.1");
  EXPECT_THAT(lines(move), IsEmpty());
  move.specs.front().subdir = "osx-64";
  EXPECT_THAT(lines(move), ElementsAre(EndsWith(" --solver classic -c https://pkgs.example/team '*/osx-64::a'")));
}

TEST_F(Conda, MicromambaExportsNoEnvironmentWhoseChannelItMayCutToAName) {
  use_micromamba();
  EXPECT_THAT(lines(Recreate{}), ElementsAre(HasSubstr("env export"), HasSubstr("env create")));
  record("b", R"("build_string": "h0_0", "channel": "https://pkgs.example/team")", prefix);
  EXPECT_THAT(lines(Recreate{}), IsEmpty());
  EXPECT_THAT(spelt({Recreate{}}).by_hand, ElementsAre(HasSubstr("a new environment")));
}

TEST_F(Conda, Mamba1LeavesToCondaWhatItDoesWrongly) {
  install_client("conda", "23.7.4");
  install_client("mamba", "1.4.9");
  prefix = make_environment(base + "/envs/e");
  mac.write(prefix + "/conda-meta/history", "==> 2023-01-01 09:00:00 <==\n# cmd: " + base + "/bin/mamba create\n");
  EXPECT_THAT(lines(Install{{{"a"}}}), ElementsAre("mamba install -p " + prefix + " a"));
  EXPECT_THAT(lines(Install{{{.text = "a", .is_bound = true, .subdir = "osx-64"}}}),
              ElementsAre("conda install -p " + prefix + " '*/osx-64::a'"));
  EXPECT_THAT(lines(Recreate{}), ElementsAre(HasSubstr("conda env export"), StartsWith("conda env create")));
}

TEST_F(Conda, ATransactionIsOneCallWithOnlyPreparationsBeforeIt) {
  record("a");
  wheel("p", "");
  const Prepare prepare{.damaged_folders = {base + "/pkgs/a-1.0-h0_0"}};
  EXPECT_TRUE(spelt({prepare, again({"a"})}).is_transaction);
  EXPECT_FALSE(spelt({again({"a", "p"})}).is_transaction);
  EXPECT_FALSE(spelt({UninstallWheel{again({"p"}).packages.front()}, again({"a"})}).is_transaction);
  EXPECT_FALSE(spelt({again({"a"}), RunFix{base, {}}}).is_transaction);
  EXPECT_FALSE(spelt({Install{.specs = {{"a"}}, .subdir = "osx-64"}}).is_transaction);
}

TEST_F(Conda, UnsetsWhatItSetAndMicromambaDoesNot) {
  EXPECT_THAT(lines(UnsetVariable{"X", true}), ElementsAre("conda env config vars unset -p " + base + " X"));
  use_micromamba();
  EXPECT_THAT(lines(UnsetVariable{"X", true}), IsEmpty());
}

}  // namespace
}  // namespace rpathfix::installers
