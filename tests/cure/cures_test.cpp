#include "cure/upgraded_library.h"
#include "fs/disk_view.h"
#include "fs/overlay_view.h"
#include "scan/survey.h"
#include "support/run.h"

namespace rpathfix::test {
namespace {

class CuresTest : public UpgradedLibrary {
 protected:
  const std::string cached = base_prefix + "/pkgs/libwdg-1.0-h0_0";
  const std::string go_back = "conda install -p " + base_prefix + " -c conda-forge libwdg=1.0=h0_0";
};

TEST_F(CuresTest, GoingBackIsSimulatedFromTheCache) {
  upgrade();
  const Finding finding = only("error[other-version]");
  EXPECT_THAT(words_of(finding), AllOf(HasSubstr("conda install --no-deps libwdg=2"), HasSubstr("libwdg >=1,<2")));
  EXPECT_THAT(finding.cures().at(0).commands(), ElementsAre(go_back));
  EXPECT_EQ(finding.cures().at(0).basis(), "simulated");
  EXPECT_TRUE(finding.cures().at(0).is_transaction());
}

TEST_F(CuresTest, WithoutItsFilesGoingBackIsOnlyRecorded) {
  upgrade();
  std::filesystem::remove_all(mac.at(cached));
  const Cure cure = only("error[other-version]").cures().at(0);
  EXPECT_THAT(cure.commands(), ElementsAre(go_back));
  EXPECT_EQ(cure.basis(), "recorded");
}

TEST_F(CuresTest, NoCureGoesAgainstAPinInTheSettings) {
  upgrade();
  mac.write(user_home + "/.condarc", "pinned_packages:\n  - libwdg >=2\n");
  EXPECT_THAT(words_of(only("error[other-version]")),
              AllOf(HasSubstr("conflicts with the pin libwdg >=2"), Not(HasSubstr(go_back))));
  mac.remove(user_home + "/.condarc");
  options.variables["CONDA_PINNED_PACKAGES"] = "zlib <2&libwdg 2.*";
  EXPECT_THAT(commands_of(only("error[other-version]")), Not(Contains(go_back)));
}

TEST_F(CuresTest, AFileThatCondaSignedAfterHashingIsIntactWhileItsSignatureHolds) {
  upgrade();
  std::filesystem::remove_all(mac.at(cached));
  const Env other(mac, base_prefix + "/envs/other");
  const std::string library = other.dylib("libwdg.1.dylib", {.exports = {"_wdg", "_spare"}});
  other.package("libwdg", {library});
  const std::string record = other.prefix + "/conda-meta/libwdg-1.0-h0_0.json";
  std::string json = mac.read(record);
  mac.write(record, json.insert(json.find("\"sha256\""), R"("sha256_in_prefix": ")" + std::string(64, '7') + "\", "));
  EXPECT_EQ(only("error[other-version]").cures().at(0).basis(), "simulated");
  tamper(library, "_spare");
  EXPECT_EQ(only("error[other-version]").cures().at(0).basis(), "recorded");
}

TEST_F(CuresTest, ADamagedCachedCopyIsSetAsideFirst) {
  upgrade();
  mac.write(cached + "/lib/libwdg.1.dylib", "cut off");
  const std::string aside = base_prefix + "/pkgs/.rpathfix-aside.1";
  EXPECT_THAT(only("error[other-version]").cures().at(0).commands(),
              ElementsAre("mkdir -p " + aside, "mv " + cached + " " + aside, go_back));
  std::filesystem::rename(mac.at(cached), mac.at(mac.folder(aside) + "/libwdg-1.0-h0_0"));
  EXPECT_THAT(only("error[other-version]").cures().at(0).commands(), ElementsAre(go_back));
}

TEST_F(CuresTest, AFileIsStillRestoredFromAPackageThatWasSetAside) {
  std::filesystem::rename(mac.at(cached),
                          mac.at(mac.folder(base_prefix + "/pkgs/.rpathfix-aside.1") + "/libwdg-1.0-h0_0"));
  mac.remove(env.lib + "/libwdg.1.dylib");
  EXPECT_EQ(only("error[missing-file]").fix(), "safe");
}

TEST_F(CuresTest, WhatWasReadOfAnOverlayGoesWithIt) {
  const scan::Machine machine(fs::disk_view(fs::Sysroot(mac.root())), {.dyld = {.macos = Version::of(14)}});
  const auto loads_with = [&](const std::string& symbol) {
    auto overlay = std::make_shared<fs::OverlayView>(machine.disk().view());
    SourcePtr content = memory_source(link_dylib({.id = "@rpath/libwdg.1.dylib", .exports = {symbol}}));
    overlay->put_file(env.lib + "/libwdg.1.dylib", content, 0755);
    const bool is_sound =
        scan::survey(scan::ActivatedEnv(machine.with_view(std::move(overlay)), base_prefix), {}).faults.empty();
    EXPECT_EQ(content.use_count(), 1);
    return is_sound;
  };
  scan::survey(scan::ActivatedEnv(machine.with_setup(machine.setup()), base_prefix), {});
  for (int round = 0; round < 4; ++round) EXPECT_TRUE(loads_with("_wdg") && !loads_with("_other"));
}

TEST_F(CuresTest, NoCureTakesALibraryFromWhatWorks) {
  upgrade();
  env.package("newer", {env.module("newer/_core", {.needs = {{"@rpath/libwdg.2.dylib", {"_wdg"}}}})});
  EXPECT_THAT(commands_of(only("error[other-version]")), Not(Contains(HasSubstr("libwdg"))));
  std::filesystem::remove_all(mac.at(cached));
  EXPECT_THAT(commands_of(only("error[other-version]")), Not(Contains(HasSubstr("libwdg"))));
}

TEST_F(CuresTest, ALibraryThatNothingLinksIsInNobodysWay) {
  env.package("openssl", {env.dylib("libcrypto.1.1.dylib")}, {.version = "1.1.1k"});
  env.package("old", {env.module("old/_c", {.needs = {{"@rpath/libcrypto.1.0.0.dylib"}}})});
  EXPECT_THAT(commands_of(only("error[other-version]")), Contains(HasSubstr("openssl=1.0.2")));
}

TEST_F(CuresTest, WhatOneTransactionBrokeIsOneFindingWithOneCure) {
  upgrade();
  const std::string second = env.module("gizmo/_core", {.needs = {{"@rpath/libgzm.1.dylib"}}});
  env.package("gizmo", {second}, {.depends = {"libgzm"}});
  mac.write(history, mac.read(history) + "-conda-forge/osx-arm64::libgzm-1.0-h0_0\n");
  const Finding finding = only("error[other-version]");
  EXPECT_THAT(finding.affected(), ElementsAre(module, second));
  EXPECT_THAT(finding.cures().at(0).commands(), ElementsAre(go_back + " libgzm=1.0=h0_0"));
}

TEST_F(CuresTest, AProviderIsFoundInACachedArchive) {
  env.module("lone/_c", {.needs = {{"@rpath/libqq.3.dylib"}}});
  mac.write("/work/info/index.json",
            R"({"name": "qq-libs", "version": "3.1", "build": "h0_0", "subdir": "osx-arm64"})");
  mac.write("/work/info/paths.json", R"({"paths": [{"_path": "lib/libqq.3.dylib"}], "paths_version": 1})");
  const std::string archive = base_prefix + "/pkgs/qq-libs-3.1-h0_0.tar.bz2";
  output_of({"cmake", "-E", "chdir", mac.at("/work"), "cmake", "-E", "tar", "cjf", mac.at(archive), "info"});
  EXPECT_THAT(commands_of(only("error[missing-library]")), Contains(HasSubstr("qq-libs=3.1=h0_0")));
  mac.write(archive, mac.read(archive).substr(0, 40));
  EXPECT_THAT(commands_of(only("error[missing-library]")), IsEmpty());
}

class ManyRepairs : public World {
 protected:
  /// The bases of the first finding's cures, after one more package has lost its library.
  Paths bases_after_losing(const std::string& name) const {
    const std::string library = env.dylib("lib" + name + ".dylib");
    env.package(name, {library, env.module(name, {.needs = {{"@rpath/lib" + name + ".dylib"}}})}, {.cached = true});
    mac.remove(library);
    Paths bases;
    const Report report = check();
    for (const Cure& cure : report.findings().front().cures()) bases.push_back(cure.basis());
    return bases;
  }
};

TEST_F(ManyRepairs, TheirReinstallsAreOfferedButNotSimulated) {
  for (const char* name : {"ant", "bee", "cow"})
    EXPECT_THAT(bases_after_losing(name), ElementsAre("simulated", "simulated"));
  EXPECT_THAT(bases_after_losing("doe"), ElementsAre("simulated", "recorded"));
}

}  // namespace

}  // namespace rpathfix::test
