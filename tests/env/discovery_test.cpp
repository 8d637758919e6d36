#include "env/places/discovery.h"

#include "env/fixture.h"
#include "env/settings/kernels.h"
#include "fs/mounted_view.h"
#include "rpathfix/error.h"

namespace rpathfix::env {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class DiscoveryTest : public CondaTest {
 protected:
  /// The prefix, or the error.
  std::string named(std::string_view name) {
    try {
      return environment_named(disk(), variables, name);
    } catch (const Error& error) {
      return error.what();
    }
  }
  void write_kernel(const std::string& folder, const std::string& argv) const {
    mac.write(folder + "/kernel.json", R"({"display_name": "Python", "argv": [)" + argv + "]}");
  }
};

TEST_F(DiscoveryTest, FindsEachClientsEnvironments) {
  mac.write(home_folder + "/.conda/environments.txt", "\n/dead\n/odd/envs/listed\r\n" + base + "/\n");
  mac.write(home_folder + "/.condarc", "channels:\n- /no\nenvs_dirs:\n- $HOME/block\n");
  mac.write(base + "/condarc.d/a.yml", "envs_dirs: [\"/flow\",\n  ~/gone]\n");
  mac.folder("/w/src");
  mac.folder(base + "/envs/not-one");
  make_environment("/no/e");
  variables["CONDA_ENVS_PATH"] = "/gone:/variable";
  variables["CONDA_PREFIX_1"] = "/stacked";

  std::vector<std::string> expected = {base, base + "/envs/geo"};
  for (const char* name :
       {"/.conda/envs/e", "/.local/share/mamba/envs/e", "/.pixi/envs/git", "/block/e", "/opt/anaconda3"}) {
    expected.push_back(home_folder + name);
  }
  expected.insert(expected.end(), {"/odd", "/odd/envs/listed", "/odd/envs/unlisted", "/flow/e", "/variable/e",
                                   "/stacked", "/w/.pixi/envs/default", "/opt/homebrew/Caskroom/miniforge/base"});
  for (const std::string& prefix : expected) make_environment(prefix);
  EXPECT_THAT(find_environments(disk(), variables, {.cwd = "/w/src"}), testing::UnorderedElementsAreArray(expected));
}

TEST_F(DiscoveryTest, HintsWithOneKeyLeadToTheSameEnvironments) {
  const std::vector<std::string> hints = {"/a/envs/one", "/a/envs/two", "/a/envs/.hidden", "/b/envs/one", "/b", "/c/x"};
  for (const std::string& prefix : hints) make_environment(prefix);
  EXPECT_EQ(hint_key(disk(), hints[0]), hint_key(disk(), hints[1]));
  for (const std::string& one : hints) {
    for (const std::string& other : hints) {
      if (hint_key(disk(), one) != hint_key(disk(), other)) continue;
      EXPECT_EQ(find_environments(disk(), variables, {.prefix = one}),
                find_environments(disk(), variables, {.prefix = other}));
    }
  }
}

TEST_F(DiscoveryTest, FindsTheSiblingsOfAHintButKeepsOutOfTheUsersDocuments) {
  make_environment("/x/b");
  EXPECT_THAT(find_environments(disk(), variables, {.prefix = make_environment("/x/a")}),
              ElementsAre(base, "/x/a", "/x/b"));
  const std::string documents = mac.folder(home_folder + "/Documents");
  find_environments(disk(), variables, {.prefix = make_environment(home_folder + "/e")});
  find_environments(disk(), {}, {.prefix = base});
  EXPECT_THAT(log.listed, testing::Not(testing::Contains(documents)));
}

TEST_F(DiscoveryTest, OneFolderIsOneEnvironmentHoweverItIsSpelt) {
  const std::string cafe = make_environment("/work/Caf\u00e9");
  mac.write(home_folder + "/.conda/environments.txt", cafe + "\n/work/cafe\u0301\n/mnt/CAF\u00c9\n");
  const fs::Disk twice(std::make_shared<test::MountedView>(disk().view(), "/work", mac.folder("/mnt")));
  EXPECT_THAT(find_environments(twice, variables), ElementsAre(base, cafe));
  EXPECT_EQ(environment_named(twice, variables, "CAFE\u0301"), cafe);
  EXPECT_TRUE(twice.same_folder(cafe, "/mnt/caf\u00e9"));
  EXPECT_FALSE(twice.same_folder(cafe, base));
}

TEST_F(DiscoveryTest, AmongNamesakesTheInstallationInUseWins) {
  make_environment(base + "/envs/geo");
  EXPECT_EQ(named("base"), base);
  EXPECT_THAT(named("goe"), HasSubstr("the names are base, geo"));
  make_environment("/opt/conda/envs/geo");
  EXPECT_THAT(named("geo"), HasSubstr("several environments"));
  variables["CONDA_EXE"] = "/opt/conda/bin/conda";
  EXPECT_EQ(named("geo"), "/opt/conda/envs/geo");
}

TEST_F(DiscoveryTest, OfTwoActiveEnvironmentsTheFirstOnPathWins) {
  mac.write("/v/pyvenv.cfg", "");
  mac.folder(base + "/bin");
  EXPECT_EQ(active_environment(disk(), {{"CONDA_PREFIX", "/gone"}}), std::nullopt);
  variables = {{"CONDA_PREFIX", base}, {"VIRTUAL_ENV", "/v"}};
  EXPECT_EQ(active_environment(disk(), variables), "/v");
  variables["PATH"] = base + "/bin:/v/bin";
  EXPECT_EQ(active_environment(disk(), variables), base);
}

TEST_F(DiscoveryTest, KnowsWhichKernelsRunAnEnvironment) {
  const std::string geo = make_environment(base + "/envs/geo");
  const std::string user = home_folder + "/Library/Jupyter/kernels/";
  write_kernel(user + "Direct", '"' + geo + "/bin/python\"");
  write_kernel(user + "other", '"' + base + "/bin/python\"");
  write_kernel(user + "run", '"' + base + R"(/bin/conda", "run", "-n", "geo", "python")");
  write_kernel(user + "servers", R"("python")");
  write_kernel(user + "torn", "[");
  write_kernel(geo + "/share/jupyter/kernels/python3", R"("python")");

  std::vector<std::string> names;
  for (const Kernel& kernel : kernels_running(disk(), variables, geo)) names.push_back(kernel.name);
  EXPECT_THAT(names, ElementsAre("direct", "run", "python3"));
}

}  // namespace
}  // namespace rpathfix::env
