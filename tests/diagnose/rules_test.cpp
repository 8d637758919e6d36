
#include "diagnose/world.h"
#include "support/generated.h"

namespace rpathfix::test {
namespace {

using Rules = World;

const Spec needs_foo = {.needs = {{"@rpath/libfoo.1.dylib", {"_foo"}}}};
const Spec has_foo = {.exports = {"_foo"}};

TEST_F(Rules, DanglingLinkNamesTheLinksOwnerAndTheUpdateThatBrokeIt) {
  const std::string module = scipy_over_a_dangling_link();
  const std::string second = env.module("numpy/linalg", {.needs = {{"@rpath/liblapack.3.dylib"}}});
  mac.write(base_prefix + "/conda-meta/history",
            "==> 2021-10-01 09:00:00 <==\n+conda-forge/osx-arm64::libopenblas-0.3.17-h0_0\n"
            "==> 2021-10-31 19:10:00 <==\n# cmd: conda install opencv\n"
            "-conda-forge/osx-arm64::libopenblas-0.3.17-h0_0\n+conda-forge/osx-arm64::libopenblas-0.3.18-h0_0\n");
  const Finding finding = only("error[dangling-link]");
  EXPECT_EQ(finding.path(), env.lib + "/liblapack.3.dylib");
  EXPECT_EQ(finding.package(), "liblapack");
  EXPECT_EQ(finding.fix(), "safe");
  EXPECT_THAT(finding.affected(), ElementsAre(second, module));
  EXPECT_EQ(finding.message(), "numpy and scipy can't load because liblapack.3.dylib is a broken link");
  EXPECT_THAT(words_of(finding),
              HasSubstr("On 2021-10-31, `conda install opencv` replaced libopenblas 0.3.17 with 0.3.18."));
}

TEST_F(Rules, DanglingLinkMadeByHandBesideAPackageWhoseRecordWasRenamed) {
  env.package("quill", {env.dylib("libquill.2.dylib")});
  env.link("libquill.dylib", "libquill.1.dylib");
  env.module("m", {.needs = {{"@rpath/libquill.dylib"}}});
  const std::string meta = base_prefix + "/conda-meta/";
  std::filesystem::rename(mac.at(meta + "quill-1.0-h0_0.json"), mac.at(meta + "quill-1.0-h0_0 (copy 2024-01-02).json"));
  EXPECT_THAT(words_of(only("error[dangling-link]")), AllOf(HasSubstr("by hand"), Not(HasSubstr("not installed"))));
}

TEST_F(Rules, OurOwnStagedFilesAreNoPrograms) {
  env.program(".rpathfix-1-0.tmp", needs_foo);
  mac.write(env.lib + "/.rpathfix-0123456789abcdef.tmp", link_bundle().substr(0, 100));
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(Rules, DanglingLinkCoversALoopFromWhereverItIsEntered) {
  env.link("liba.dylib", "libb.dylib");
  env.link("libb.dylib", "liba.dylib");
  env.module("a", {.needs = {{"@rpath/liba.dylib"}}});
  env.module("b", {.needs = {{"@rpath/libb.dylib"}}});
  EXPECT_THAT(words_of(only("error[dangling-link]")), HasSubstr("leads back to it"));
}

TEST_F(Rules, DanglingLinksThatLostOneLibraryAreOneFinding) {
  scipy_over_openblas();
  env.module("numpy/core", {.needs = {{"@rpath/libblas.3.dylib"}}});
  mac.remove(env.lib + "/libopenblas.0.dylib");
  mac.remove(base_prefix + "/conda-meta/libopenblas-0.3.18-h0_0.json");
  EXPECT_THAT(commands_of(only("error[dangling-link]")).front(),
              testing::EndsWith("-c conda-forge 'libopenblas >=0.3.17'"));
}

TEST_F(Rules, ACureLeavesOutARequirementThatAnotherImplies) {
  env.package("libopenblas", {env.dylib("libopenblasp-r0.3.30.dylib")}, {.version = "0.3.30"});
  env.package("libblas", {env.link("libblas.3.dylib", "libopenblasp-r0.3.32.dylib")},
              {.depends = {"libopenblas >=0.3.32,<1.0a0", "libopenblas >=0.3.32,<0.3.33.0a0"}});
  env.module("numpy/core", {.needs = {{"@rpath/libblas.3.dylib"}}});
  EXPECT_THAT(commands_of(only("error[dangling-link]")),
              testing::Contains(testing::EndsWith("-c conda-forge 'libopenblas >=0.3.32,<0.3.33.0a0'")));
}

TEST_F(Rules, MissingFileTakesInTheLinksThatDangleBecauseOfIt) {
  scipy_over_openblas();
  env.module("numpy/core", {.needs = {{"@rpath/libblas.3.dylib"}}});
  mac.remove(env.lib + "/libopenblas.0.dylib");
  const Finding finding = only("error[missing-file]");
  EXPECT_EQ(finding.package(), "libopenblas");
  EXPECT_EQ(finding.affected().size(), 2U);
  EXPECT_THAT(commands_of(finding),
              ElementsAre(AllOf(HasSubstr("--force-reinstall libopenblas=0.3.18"), HasSubstr(base_prefix))));
}

TEST_F(Rules, MissingFileCoversPythonItself) {
  env.module("m");
  mac.remove(env.python);
  EXPECT_EQ(only("error[missing-file]").path(), env.python);
}

TEST_F(Rules, OtherVersionBlamesMixedChannelsAndAvoidsTheBrokenSolver) {
  env.package("libarchive", {env.dylib("libarchive.18.dylib")}, {.version = "3.6", .channel = "pkgs/main"});
  env.package("libmambapy", {env.module("libmambapy/bindings", {.needs = {{"@rpath/libarchive.13.dylib"}}})},
              {.depends = {"libarchive >=3.5"}});
  mac.folder(base_prefix + "/condabin");
  const Finding finding = only("error[other-version]");
  EXPECT_EQ(finding.fix(), "none");
  EXPECT_THAT(words_of(finding), AllOf(HasSubstr("libarchive.18.dylib"), HasSubstr("conda-forge and pkgs/main")));
  EXPECT_THAT(commands_of(finding), testing::Each(HasSubstr("--solver classic")));
}

TEST_F(Rules, OtherVersionIsOneFindingForOneProviderAndLooksPastPatchReleases) {
  env.package("icu", {env.dylib("libicuuc.70.dylib"), env.dylib("libicudata.70.dylib")}, {.version = "70.1.2"});
  env.dylib("python3.9/site-packages/other/.dylibs/libicuuc.68.dylib");
  env.module("m", {.needs = {{"@rpath/libicuuc.68.dylib"}, {"@rpath/libicudata.68.dylib"}}});
  mac.write(base_prefix + "/conda-meta/history",
            "==> 2021-01-01 09:00:00 <==\n+conda-forge::icu-68.2-0\n"
            "==> 2021-02-01 09:00:00 <==\n-conda-forge::icu-68.2-0\n+conda-forge::icu-70.1.1-0\n"
            "==> 2021-03-01 09:00:00 <==\n-conda-forge::icu-70.1.1-0\n+conda-forge::icu-70.1.2-0\n");
  EXPECT_THAT(words_of(only("error[other-version]")), AllOf(HasSubstr("2021-02-01"), HasSubstr("icu=68.2")));
}

TEST_F(Rules, MissingRpathIsOneFindingForOnePackage) {
  env.dylib("libfoo.1.dylib", has_foo);
  env.package("tools", {env.program("a", needs_foo), env.program("b", needs_foo)});
  const Finding finding = only("error[missing-rpath]");
  EXPECT_EQ(finding.package(), "tools");
  EXPECT_EQ(finding.affected().size(), 2U);
  EXPECT_THAT(words_of(finding), HasSubstr("-Wl,-rpath,@loader_path/../lib"));
}

TEST_F(Rules, ForeignPathNamesTheWheelAndWhatToInstall) {
  env.wheel("xgboost", {env.module("xgboost/core", {.needs = {{"/usr/local/opt/libomp/lib/libomp.dylib"}}})});
  const Finding finding = only("error[foreign-path]");
  EXPECT_EQ(finding.package(), "xgboost");
  EXPECT_THAT(words_of(finding), AllOf(HasSubstr("Homebrew"), HasSubstr("llvm-openmp")));
}

TEST_F(Rules, BareInstallName) {
  env.dylib("libfoo.1.dylib", {.id = "libfoo.1.dylib"});
  const std::string module = env.module("m", {.needs = {{"libfoo.1.dylib"}}});
  EXPECT_EQ(only("error[bare-install-name]").path(), module);
}

TEST_F(Rules, BareInstallNameWarnsWhenAFallbackFolderAnswers) {
  env.dylib("libfoo.dylib");
  mac.write("/usr/local/lib/libfoo.dylib", link_dylib({.id = "libfoo.dylib"}));
  env.module("m", {.needs = {{"libfoo.dylib"}}});
  EXPECT_THAT(commands_of(only("warning[bare-install-name]")),
              ElementsAre(HasSubstr("-change libfoo.dylib @loader_path/../../libfoo.dylib")));
}

TEST_F(Rules, ForeignPathCoversTheBasesBuildFolderAndFoldsOneFormula) {
  env.module("a", {.needs = {{base_prefix + "/conda-bld/work/libfoo.dylib"}}});
  env.module("b",
             {.needs = {{"/usr/local/opt/openssl/lib/libssl.dylib"}, {"/usr/local/opt/openssl/lib/libtls.dylib"}}});
  EXPECT_THAT(labels(), ElementsAre("error[foreign-path]", "error[foreign-path]"));
}

TEST_F(Rules, StalePrefixIsOneFindingForEveryFileThatHoldsIt) {
  mac.write(env.lib + "/pkgconfig/foo.pc", "prefix=/old/conda\n");
  env.dylib("libfoo.1.dylib", has_foo);
  env.program("a", {.needs = {{"/old/conda/lib/libfoo.1.dylib"}}});
  env.program("b", {.needs = needs_foo.needs, .rpaths = {"/old/conda/lib"}});
  EXPECT_THAT(only("error[stale-prefix]").message(), HasSubstr("moved from /old/conda"));
}

TEST_F(Rules, StalePrefixCoversAPlaceholder) {
  env.dylib("libfoo.1.dylib");
  env.program("a", {.needs = {{"/opt/anaconda1anaconda2anaconda3/lib/libfoo.1.dylib"}}});
  EXPECT_THAT(only("error[stale-prefix]").message(), HasSubstr("placeholder"));
}

TEST_F(Rules, MissingLibraryAsksTheOtherEnvironments) {
  const Env geo(mac, base_prefix + "/envs/geo");
  geo.package("libwidget-rt", {geo.dylib("libfoo.1.dylib", has_foo)}, {.version = "2.1"});
  env.module("m", needs_foo);
  const Finding finding = only("error[missing-library]");
  EXPECT_EQ(finding.fix(), "unsafe");
  EXPECT_THAT(words_of(finding), AllOf(HasSubstr("environment geo"), HasSubstr("libwidget-rt=2.1")));
}

TEST_F(Rules, MissingLibraryAsksThePackageCache) {
  env.package("foo-rt", {env.dylib("libfoo.1.dylib", has_foo)}, {.cached = true});
  mac.remove(env.lib + "/libfoo.1.dylib");
  mac.remove(base_prefix + "/conda-meta/foo-rt-1.0-h0_0.json");
  env.module("m", needs_foo);
  EXPECT_THAT(words_of(only("error[missing-library]")), HasSubstr("The package cache has it, in foo-rt"));
}

TEST_F(Rules, MissingLibraryNamesADependencyThatIsNotInstalled) {
  env.package("m", {env.module("m", needs_foo)}, {.depends = {"foo-rt >=1", "python", "__osx >=11"}});
  EXPECT_THAT(words_of(only("error[missing-library]")), HasSubstr("m 1.0 requires foo-rt >=1, which is not installed"));
}

TEST_F(Rules, WrongArchitectureBlamesTheOddPackage) {
  env.package("foo", {env.dylib("libfoo.1.dylib", {.arch = "x86_64", .exports = {"_foo"}})}, {.subdir = "osx-64"});
  env.module("m", needs_foo);
  const Finding finding = only("error[wrong-architecture]");
  EXPECT_EQ(finding.package(), "foo");
  EXPECT_THAT(commands_of(finding), Contains(HasSubstr("conda-forge/osx-arm64::foo")));
}

TEST_F(Rules, WrongArchitectureBlamesPythonWhenItIsTheOddOne) {
  const Env mixed(mac, user_home + "/mixed", Env::python_spec("x86_64"));
  for (const char* name : {"a", "b", "c"}) mixed.package(name, {mixed.module(name)});
  options.prefix = mixed.prefix;
  const Finding finding = only("error[wrong-architecture]");
  EXPECT_EQ(finding.package(), "python");
  EXPECT_THAT(words_of(finding), HasSubstr("Rosetta"));
}

TEST_F(Rules, WrongArchitectureNeverBlamesALibraryThatFitsPython) {
  env.package("foo", {env.dylib("libfoo.1.dylib", has_foo)});
  env.package("tool",
              {env.program("tool", {.arch = "x86_64", .needs = needs_foo.needs, .rpaths = {"@loader_path/../lib"}})},
              {.subdir = "osx-64"});
  EXPECT_EQ(only("error[wrong-architecture]").package(), "tool");
}

TEST_F(Rules, ADamagedPythonHidesNothing) {
  env.link("libfoo.1.dylib", "libgone.dylib");
  env.module("m", {.needs = needs_foo.needs, .rpaths = {"@loader_path/../.."}});
  mac.write(env.python, mac.read(env.python).substr(0, 3000), 0755);
  EXPECT_THAT(labels(), ElementsAre("error[damaged-file]", "error[dangling-link]"));
}

TEST_F(Rules, AModuleMayBeADylibWithAPlainName) {
  env.dylib("python3.9/site-packages/x/_core.so", {.needs = needs_foo.needs, .exports = {"_PyInit__core"}});
  EXPECT_THAT(labels(), ElementsAre("error[missing-library]"));
}

TEST_F(Rules, DamagedFileSaysWhatTheFileIs) {
  env.module("m", needs_foo);
  const std::string library = env.dylib("libfoo.1.dylib", has_foo);
  mac.write(library, mac.read(library).substr(0, 5000));
  EXPECT_THAT(only("error[damaged-file]").message(), HasSubstr("is cut off"));
  mac.write(library, "\177ELF\2\1\1" + std::string(200, '\0'));
  EXPECT_THAT(only("error[damaged-file]").message(), HasSubstr("built for Linux"));
  mac.write(library, "");
  EXPECT_THAT(only("error[damaged-file]").message(), HasSubstr("is empty"));
}

TEST_F(Rules, DuplicateRpathIsAWarningUntilTheReleaseThatRefusesIt) {
  const std::string library =
      env.dylib("libfoo.1.dylib", {.rpaths = {"@loader_path", "@loader_path"}, .exports = {"_foo"}, .sdk = "0.0"});
  env.module("m", needs_foo);
  EXPECT_THAT(only("warning[duplicate-rpath]").message(), HasSubstr("will stop loading on macOS 15.4"));
  options.macos = "15.4";
  EXPECT_EQ(only("error[duplicate-rpath]").path(), library);
}

TEST_F(Rules, BadSignatureIsOneFindingForEachFileAndIsNotQuick) {
  for (const char* name : {"a", "b"}) tamper(env.module(name, {.exports = {"_mark"}}), "_mark");
  EXPECT_THAT(labels(), ElementsAre("error[bad-signature]", "error[bad-signature]"));
  options.quick = true;
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(Rules, MissingSymbolBlamesTheLibraryAndSpellsOutCpp) {
  env.package("foo", {env.dylib("libfoo.1.dylib", has_foo)});
  env.module("a", {.needs = {{"@rpath/libfoo.1.dylib", {"__ZN3foo3barEv"}}}});
  env.module("b", {.needs = {{"@rpath/libfoo.1.dylib", {"_other"}}}});
  const Finding finding = only("error[missing-symbol]");
  EXPECT_EQ(finding.package(), "foo");
  EXPECT_THAT(words_of(finding), AllOf(HasSubstr("foo::bar()"), HasSubstr("_other")));
}

TEST_F(Rules, MissingSymbolOfPythonsMeansAnotherPython) {
  env.module("m", {.flat = {"_PyLong_Type", "_PyFuture_New"}});
  EXPECT_THAT(words_of(only("error[missing-symbol]")), HasSubstr("another version of python"));
}

TEST_F(Rules, OldLibraryIsRefusedOnlyByTheOldLoader) {
  env.dylib("libfoo.1.dylib", {.minos = "10.13"});
  env.module("m", {.needs = {{.load_path = "@rpath/libfoo.1.dylib", .compatibility_version = "2.0"}}});
  EXPECT_THAT(labels(), IsEmpty());
  options.macos = "11.0";
  EXPECT_THAT(labels(), ElementsAre("error[old-library]"));
}

TEST_F(Rules, ShadowedLibrarySaysWhereTheVariableIsSet) {
  env.dylib("libfoo.1.dylib", has_foo);
  env.module("m", needs_foo);
  mac.write("/opt/old/libfoo.1.dylib", link_dylib({.id = "@rpath/libfoo.1.dylib"}));
  const std::string script =
      mac.write(base_prefix + "/etc/conda/activate.d/old.sh", "export DYLD_LIBRARY_PATH=/opt/old\n");
  options.variables["DYLD_FRAMEWORK_PATH"] = "/harmless";
  const Finding finding = only("error[shadowed-library]");
  EXPECT_EQ(finding.path(), "/opt/old/libfoo.1.dylib");
  EXPECT_THAT(words_of(finding), AllOf(HasSubstr(script), Not(HasSubstr("DYLD_FRAMEWORK_PATH"))));
}

TEST_F(Rules, ShadowedLibraryIsNotBlamedForAFailureThatStays) {
  env.module("m", needs_foo);
  options.variables["DYLD_LIBRARY_PATH"] = "/opt/old";
  EXPECT_THAT(labels(), ElementsAre("error[missing-library]"));
}

TEST_F(Rules, BrokenVenvNamesABaseThatIsGone) {
  options.prefix = user_home + "/venv";
  mac.write(options.prefix + "/pyvenv.cfg", "home = /Users/a/anaconda3/bin\n");
  mac.symlink(options.prefix + "/bin/python", "/Users/a/anaconda3/bin/python3.9");
  mac.write(options.prefix + "/lib/python3.9/site-packages/m.cpython-39-darwin.so", link_bundle(needs_foo));
  EXPECT_THAT(words_of(only("error[broken-venv]")), HasSubstr("/Users/a/anaconda3"));
}

TEST_F(Rules, BrokenVenvCoversACopiedInterpreter) {
  env.dylib("libpython3.9.dylib");
  options.prefix = user_home + "/venv";
  mac.write(options.prefix + "/pyvenv.cfg", "home = " + base_prefix + "/bin\n");
  mac.write(options.prefix + "/bin/python",
            link_program({.needs = {{"@rpath/libpython3.9.dylib"}}, .rpaths = {"@loader_path/../lib"}}), 0755);
  EXPECT_THAT(words_of(only("error[broken-venv]")), AllOf(HasSubstr("is a copy"), HasSubstr(base_prefix)));
}

TEST_F(Rules, BrokenVenvCoversABaseThatWasUpgraded) {
  options.prefix = user_home + "/venv";
  mac.write(options.prefix + "/pyvenv.cfg", "home = " + base_prefix + "/bin\nversion = 3.8.5\n");
  mac.symlink(options.prefix + "/bin/python", base_prefix + "/bin/python");
  mac.folder(options.prefix + "/lib/python3.8/site-packages");
  EXPECT_THAT(only("error[broken-venv]").message(), HasSubstr("became 3.9"));
}

TEST_F(Rules, DuplicateRuntimeCountsFilesAndNotNames) {
  env.dylib("libomp.dylib");
  env.link("libgomp.1.dylib", "libomp.dylib");
  env.dylib("libiomp5.dylib");  // nothing links it
  env.module("a", {.needs = {{"@rpath/libomp.dylib"}}});
  env.module("b", {.needs = {{"@rpath/libgomp.1.dylib"}}});
  EXPECT_THAT(labels(), IsEmpty());
  env.module("c", {.needs = {{"@rpath/libiomp5.dylib"}}});
  EXPECT_THAT(labels(), ElementsAre("warning[duplicate-runtime]"));
}

TEST_F(Rules, DuplicateRuntimeCoversASecondPython) {
  env.dylib("libpython3.9.dylib");
  env.module("m", {.needs = {{"@rpath/libpython3.9.dylib"}}});
  EXPECT_THAT(only("warning[duplicate-runtime]").message(), HasSubstr("second python"));
}

TEST_F(Rules, NewerMacosIsOneWarningForAPackage) {
  const Spec recent = {.minos = "15.0", .sdk = "15.0"};
  env.wheel("w", {env.module("w/a", recent), env.module("w/b", recent)});
  EXPECT_THAT(only("warning[newer-macos]").message(), HasSubstr("macOS 15.0"));
}

TEST_F(Rules, AClobberedFileNamesBothPackages) {
  env.package("numpy", {env.module("numpy/core")});
  env.wheel("numpy", {env.module("numpy/core", {.arch = "x86_64"})});
  const Finding finding = only("error[wrong-architecture]");
  EXPECT_THAT(words_of(finding),
              HasSubstr("clobbered: numpy 2.0 from pip wrote over the one that numpy 1.0 from conda-forge"));
  EXPECT_THAT(commands_of(finding).front(), HasSubstr("pip uninstall"));
}

TEST_F(Rules, OneFileInTwoPackagesIsNotClobbered) {
  for (const char* name : {"m", "m-base"}) env.package(name, {env.module("m", needs_foo)});
  EXPECT_THAT(words_of(only("error[missing-library]")), Not(HasSubstr("clobbered")));
}

TEST_F(Rules, AnIgnoredRuleDoesNotHandItsFaultsToAnother) {
  scipy_over_a_dangling_link();
  options.ignore = {"dangling-link"};
  EXPECT_THAT(labels(), IsEmpty());
  EXPECT_THAT(to_text(check()), HasSubstr("that you chose to ignore"));
  options.ignore = {"dangling"};
  EXPECT_THROW(check(), Error);
}

TEST(Generated, RulesPage) {
  std::string page =
      "# Rules\n\nLook here for the name in a finding's brackets, as in `error[dangling-link]`.\n\n"
      "Each finding has one rule, which names its cause. `rpathfix rules NAME` prints the text below, and "
      "`--ignore NAME`\nleaves a rule's findings out. When pip or a second package has written over the file at fault, "
      "any finding says that\nthe file is *clobbered*, and by whom.\n\n| Rule | Cause |\n|---|---|\n";
  for (const Rule& one : rules()) page += fmt::format("| [`{0}`](#{0}) | {1} |\n", one.name(), one.summary());
  for (const Rule& one : rules()) page += fmt::format("\n## {}\n\n{}\n", one.name(), one.explanation());
  expect_generated("docs/rules.md", page);
}

}  // namespace
}  // namespace rpathfix::test
