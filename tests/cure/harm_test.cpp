// Nothing that is printed fetches a stranger's package, takes more than it says, or gives a secret away.

#include "cure/upgraded_library.h"

namespace rpathfix::test {
namespace {

class DirectUrlTest : public World {
 protected:
  /// A wheel from this source, whose module is gone, or needs a library that is nowhere.
  std::string advice_for(const std::string& direct_url, bool is_gone) const {
    const std::string module = env.module("acme/_fast", {.needs = {{"@rpath/libqq.3.dylib"}}});
    env.wheel("acme", {module});
    mac.write(env.site + "/acme-2.0.dist-info/direct_url.json", direct_url);
    if (is_gone) mac.remove(module);
    const Report report = check();
    return words_of(report.findings().at(0));
  }
};

TEST_F(DirectUrlTest, AWheelIsInstalledAgainFromItsOwnSource) {
  mac.folder("/src/my acme");
  const std::string git = R"({"url": "ssh://git@git.example/acme.git", "subdirectory": "py",
                              "vcs_info": {"vcs": "git", "commit_id": "1a2b", "requested_revision": "main"}})";
  EXPECT_THAT(advice_for(R"({"url": "file:///src/my%20acme", "dir_info": {}})", true),
              HasSubstr("--no-cache-dir '/src/my acme'"));
  EXPECT_THAT(advice_for(R"({"url": "file:///src/my%20acme", "dir_info": {"editable": true}})", false),
              HasSubstr("-e '/src/my acme'"));
  EXPECT_THAT(advice_for(git, true), HasSubstr("dir 'git+ssh://git@git.example/acme.git@1a2b#subdirectory=py'"));
  EXPECT_THAT(advice_for(git, false), HasSubstr("acme.git@main#"));
  EXPECT_THAT(advice_for(R"({"url": "https://files.example/acme.whl", "archive_info": {}})", true),
              HasSubstr("dir https://files.example/acme.whl"));
}

TEST_F(DirectUrlTest, NoCommandIsPrintedWhenTheSourceIsOutOfReach) {
  for (const char* record :
       {R"({"url": "file:///gone/acme", "dir_info": {}})", "{", R"({"url": "--index-url=https://x.example"})",
        R"({"url": "https://files.example/acme.whl?key=SECRET"})"}) {
    for (const bool is_gone : {true, false}) {
      EXPECT_THAT(advice_for(record, is_gone),
                  AllOf(HasSubstr("from its own source"), Not(HasSubstr("-m pip")), Not(HasSubstr("SECRET"))));
    }
  }
}

class HarmTest : public UpgradedLibrary {
 protected:
  /// libwdg was upgraded from this channel, and gadget asks for it so.
  void upgrade_from(const std::string& channel, const std::string& requirement = "libwdg >=1,<2") const {
    install_libwdg("2");
    env.package("libwdg", {env.lib + "/libwdg.2.dylib"}, {.version = "2.0", .channel = channel + "/osx-arm64"});
    env.package("gadget", {module}, {.depends = {requirement}});
    mac.write(history, fmt::format("==> 2026-02-01 09:00:00 <==\n# cmd: conda install -c {0} {0}::libwdg=2\n"
                                   "-{0}/osx-arm64::libwdg-1.0-h0_0\n+{0}/osx-arm64::libwdg-2.0-h0_0\n",
                                   channel));
  }

  std::vector<std::string> removal_with_mamba(const std::string& version) const {
    if (!version.empty()) env.package("mamba", {}, {.version = version});
    mac.write(history, "==> 1 <==\n# cmd: constructor\n==> 2 <==\n# cmd: mamba install gadget\n");
    std::vector<std::string> step = Inspector(options).preview(plan_of("new", "", "1.0")).way_back().at(0);
    mac.remove(fmt::format("{}/conda-meta/mamba-{}-h0_0.json", env.prefix, version));
    return step;
  }
};

TEST_F(HarmTest, OnlyAMambaThatHeedsForceIsGivenARemoval) {
  EXPECT_THAT(removal_with_mamba("1.4.9"), ElementsAre("conda", "remove", "-p", base_prefix, "--force", "new"));
  EXPECT_EQ(removal_with_mamba("").front(), "mamba");
  env.package("conda", {}, {.version = "23.7.4"});
  EXPECT_EQ(removal_with_mamba("").front(), "conda");
  EXPECT_EQ(removal_with_mamba("2.3.0").front(), "mamba");
}

TEST_F(HarmTest, NoFormatShowsAPasswordOrAMarkedToken) {
  for (const std::string channel : {"https://ann:SECRET@pkgs.example/team", "ann:SECRET@pkgs.example/team",
                                    "https://pkgs.example/token/SECRET/team", "t/SECRET/team"}) {
    upgrade_from(channel, channel + "::libwdg >=1,<2");
    const Report report = check();
    EXPECT_THAT(to_text(report) + to_json(report) + to_markdown(report) + words_of(report.findings().at(0)),
                Not(HasSubstr("SECRET")));
  }
}

TEST_F(HarmTest, MarkdownShowsThePathOfNoChannelButAPublicOne) {
  for (const char* channel : {"https://pkgs.example/SECRET/org/repo", "https://pkgs.example/SECRET/conda-forge",
                              "SECRET/org/repo", "SECRET", "file:///srv/SECRET", "https://any.continuum.io/SECRET"}) {
    upgrade_from(channel);
    EXPECT_THAT(to_markdown(check()),
                AllOf(HasSubstr("libwdg 2.0"), Not(HasSubstr("SECRET")), Not(HasSubstr("org/repo"))));
  }
  upgrade_from("bioconda");
  EXPECT_THAT(to_markdown(check()), AllOf(HasSubstr("-c bioconda bioconda::libwdg"), HasSubstr("h0_0 bioconda")));
}

TEST_F(HarmTest, MarkdownHidesAChannelInThePathOfACachedPackage) {
  upgrade();
  const std::string folder = mac.folder(base_prefix + "/pkgs/https/pkgs.example/SECRET/osx-arm64") + "/libwdg-1.0-h0_0";
  std::filesystem::rename(mac.at(base_prefix + "/pkgs/libwdg-1.0-h0_0"), mac.at(folder));
  mac.write(folder + "/lib/libwdg.1.dylib", "cut off");
  EXPECT_THAT(to_markdown(check()), HasSubstr("mv ~/miniforge3/pkgs/https/pkgs.example/***/osx-arm64/libwdg"));
}

TEST_F(HarmTest, APrivateChannelIsNeverCutToItsLastName) {
  upgrade_from("conda-forge", "https://ann:pw@pkgs.example/team::libwdg >=1,<2");
  mac.write(history, "");
  std::filesystem::remove_all(mac.at(base_prefix + "/pkgs"));
  mac.write(user_home + "/.condarc", "channels: ['https://ann:pw@pkgs.example/team']");
  const std::string install = "conda install -p " + base_prefix;
  EXPECT_THAT(commands_of(only("error[other-version]")), Contains(install + " 'libwdg >=1,<2'"));
  env.package("conda", {}, {.version = "26.1.1"});
  EXPECT_THAT(commands_of(only("error[other-version]")), Contains(install + " 'libwdg >=1,<2'"));
  mac.remove(base_prefix + "/conda-meta/conda-26.1.1-h0_0.json");
  env.package("conda", {}, {.version = "26.7.3"});
  EXPECT_THAT(commands_of(only("error[other-version]")),
              Contains(install + " 'https://pkgs.example/team::libwdg >=1,<2'"));
}

}  // namespace
}  // namespace rpathfix::test
