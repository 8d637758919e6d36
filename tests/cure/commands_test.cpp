#include "cure/commands.h"
#include "base/escape.h"
#include "env/fixture.h"

namespace rpathfix::env {
namespace {

using cure::ClientDamage;
using cure::Commands;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::vector<std::string> lines_of(const cure::Steps& steps) {
  std::vector<std::string> lines;
  for (const cure::Words& step : steps) lines.push_back(escape::command(step));
  return lines;
}

class CommandsTest : public CondaTest {
 protected:
  std::vector<std::string> reinstall(const std::string& name, const std::string& prefix = base,
                                     ClientDamage damage = ClientDamage::none, bool is_cached = true) {
    const Environment& here = environment(prefix);
    return lines_of(Commands(here, variables, damage).reinstall({here.packages().find(name)}, is_cached));
  }
  static constexpr std::string_view by_micromamba = R"("build_string": "h0_0", "link": {"source": "/pkgs/a"})";
};

TEST_F(CommandsTest, NameTheExactBuildAndQuoteThePrefix) {
  record("a", "", "/my $(envs)");
  EXPECT_THAT(reinstall("a", "/my $(envs)"),
              ElementsAre("conda install -p '/my $(envs)' -c conda-forge --force-reinstall a=1.0=h0_0"));
}

TEST_F(CommandsTest, ANameIsNeverAnOption) {
  record("--all");
  const Environment& here = environment();
  EXPECT_THAT(lines_of(Commands(here, variables).update(here.packages().all())),
              ElementsAre("conda update -p " + base + " all"));
}

TEST_F(CommandsTest, MicromambaDownloadsBeforeItForcesAReinstall) {
  record("a", by_micromamba, "/e");
  const std::string start = "micromamba install -p /e --no-allow-uninstall -c conda-forge --force-reinstall ";
  EXPECT_THAT(reinstall("a", "/e"), ElementsAre(start + "a=1.0=h0_0"));
  EXPECT_THAT(reinstall("a", "/e", ClientDamage::none, false),
              ElementsAre(start + "--download-only a=1.0=h0_0", start + "a=1.0=h0_0"));
}

TEST_F(CommandsTest, MicromambaNeedsAPythonOnlyWhilePipIsInstalled) {
  record("a", by_micromamba, "/e");
  EXPECT_FALSE(Commands(environment("/e"), variables).needs_python());
  record("pip", by_micromamba, "/e");
  EXPECT_TRUE(Commands(environment("/e"), variables).needs_python());
}

TEST_F(CommandsTest, AClientIsToldTheSubdirThatASettingHides) {
  EXPECT_THAT(lines_of(Commands(environment(), variables).install({{"a"}, {}, "osx-arm64"})),
              ElementsAre(StartsWith("env CONDA_SUBDIR=osx-arm64 conda install")));
  record("b", by_micromamba, "/e");
  EXPECT_THAT(lines_of(Commands(environment("/e"), variables).install({{"a"}, {}, "osx-64"})),
              ElementsAre(HasSubstr("--platform osx-64")));
}

TEST_F(CommandsTest, PixiIsPointedAtItsWorkspace) {
  const std::string prefix = "/w/.pixi/envs/test";
  record("a", "", prefix);
  mac.write(prefix + "/conda-meta/pixi", R"({"manifest_path": "/w/pyproject.toml"})");
  EXPECT_THAT(reinstall("a", prefix),
              ElementsAre("pixi reinstall --manifest-path /w/pyproject.toml --environment test a"));
  mac.write(prefix + "/conda-meta/pixi", R"({"manifest_path": "/moved/pixi.toml"})");
  EXPECT_THAT(lines_of(Commands(environment(prefix), variables).install({{"b"}})),
              ElementsAre("pixi add --manifest-path /w b"));
}

TEST_F(CommandsTest, AWheelGoesBackToItsInstaller) {
  wheel("p", "");
  wheel("u", "", "uv");
  EXPECT_THAT(reinstall("p"),
              ElementsAre(base + "/bin/python -m pip install --force-reinstall --no-deps --no-cache-dir p==2.0"));
  EXPECT_THAT(reinstall("u"),
              ElementsAre("uv pip install -p " + base + "/bin/python --reinstall --no-deps --no-cache u==2.0"));
}

TEST_F(CommandsTest, AVenvTakesNoCondaPackages) {
  mac.write("/v/pyvenv.cfg", "home = /usr/bin\n");
  EXPECT_THAT(Commands(environment("/v"), variables).install({{"libffi"}}), IsEmpty());
  EXPECT_THAT(lines_of(Commands(environment("/v"), variables).recreate()), ElementsAre("python3 -m venv /v-new"));
}

TEST_F(CommandsTest, AdviceDoesNotDependOnABrokenClient) {
  record("a");
  mac.write(base + "/bin/conda", "");
  EXPECT_EQ(cure::damage_from({site + "/numpy/a.so"}), ClientDamage::none);
  EXPECT_EQ(cure::damage_from({site + "/libmambapy/bindings.so"}), ClientDamage::solver);
  EXPECT_EQ(cure::damage_from({base + "/lib/python3.9/lib-dynload/_ssl.cpython-39-darwin.so"}), ClientDamage::client);
  EXPECT_THAT(reinstall("a", base, ClientDamage::solver),
              ElementsAre(StartsWith("conda install -p " + base + " --solver classic")));
  EXPECT_THAT(reinstall("a", base, ClientDamage::client),
              ElementsAre(HasSubstr("--download-only"), StartsWith("micromamba install")));

  record("conda", R"("version": "4.10.3")");
  EXPECT_THAT(reinstall("a", base, ClientDamage::solver), ElementsAre(testing::Not(HasSubstr("--solver"))));
}

TEST_F(CommandsTest, RecreatesBesideTheOldEnvironment) {
  const Commands commands(environment(make_environment("/e")), variables);
  EXPECT_THAT(lines_of(commands.recreate("osx-arm64")),
              ElementsAre("conda env export -p /e --from-history --file e-new.yml",
                          "conda env create -p /e-new -f e-new.yml --platform osx-arm64"));
}

}  // namespace

}  // namespace rpathfix::env
