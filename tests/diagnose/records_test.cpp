// The comparison of the records with the disk: what is lost, what may go, and which packages have no record.
#include "repair/repairs.h"

namespace rpathfix::test {
namespace {

class Records : public Repairs {
 protected:
  std::string file(const std::string& relative, const std::string& text = "pass\n") const {
    return mac.write(base_prefix + "/" + relative, text);
  }
  std::string source(const std::string& name, const std::string& text = "pass\n") const {
    return mac.write(env.site + "/" + name, text);
  }
  void remove_all(const std::string& path) const { std::filesystem::remove_all(mac.at(path)); }
  static std::string record(const std::string& dist) { return base_prefix + "/conda-meta/" + dist + "-h0_0.json"; }
  void history(const std::string& lines) const { file("conda-meta/history", "==> 2024-01-02 09:00:00 <==\n" + lines); }
  void remove_python() const {
    for (const std::string& path : {env.python, base_prefix + "/bin/python", record("python-3.9.7")}) mac.remove(path);
  }
};

TEST_F(Records, AProgramOrCodeThatIsGoneIsAnErrorThatFixEnds) {
  const Paths files = {file("bin/pen"), source("pen/__init__.py"), source("pen/deep/nib.py"),
                       file("lib/python3.9/json/decoder.py"), file("lib/R/library/pen/R/pen.rdb")};
  env.package("pen", files, {.cached = true});
  for (const std::string& lost : files) {
    mac.remove(lost);
    const Finding finding = only("error[missing-file]");
    EXPECT_EQ(finding.path(), lost);
    EXPECT_EQ(finding.package(), "pen");
    EXPECT_THAT(repair(), ElementsAre(lost));
  }
}

TEST_F(Records, TrimmingRaisesNothing) {
  Paths files;
  for (const char* name : {"share/doc/pen/index.html", "share/man/man1/pen.1", "include/pen/pen.h", "lib/libpen.a",
                           "bin/.pen-post-link.sh", "lib/python3.9/test/test_os.py", "lib/pkgconfig/pen.pc"})
    files.push_back(file(name));
  for (const char* name : {"pen/tests/data.bin", "pen/test_nib.py", "pen/conftest.py", "pen/examples/demo.py",
                           "pen/docs/conf.py", "pen/__pycache__/nib.cpython-39.pyc", "pen/nib.pyi", "pen/nib.py"})
    files.push_back(source(name));
  env.package("pen", files);
  source("pen/nib.pyc");
  for (const std::string& spare : files) mac.remove(spare);
  EXPECT_THAT(labels(), IsEmpty());
  EXPECT_THAT(check().notes(), IsEmpty());
}

TEST_F(Records, LostDataIsANoteAndComesBackWithLostCode) {
  const Paths files = {source("pen/colours.json"), source("pen/nib.py")};
  env.package("pen", files, {.cached = true});
  mac.remove(files[0]);
  EXPECT_THAT(labels(), IsEmpty());
  EXPECT_THAT(check().notes(), ElementsAre(HasSubstr("pen/colours.json")));
  mac.remove(files[1]);
  EXPECT_EQ(repair(), files);
}

TEST_F(Records, AFileInAnotherLetterCaseOrBehindALinkedFolderIsThere) {
  env.package("pen", {source("pen/Nib.py"), source("ink/well.py")});
  std::filesystem::rename(mac.at(env.site + "/pen/Nib.py"), mac.at(env.site + "/pen/nib.py"));
  std::filesystem::rename(mac.at(env.site + "/ink"), mac.at(user_home + "/ink"));
  mac.symlink(env.site + "/ink", user_home + "/ink");
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(Records, AFolderThatPackagesShareNeedsNoInitFile) {
  const std::string marker = source("backports/__init__.py");
  env.package("backports", {marker});
  env.package("backports.zstd", {source("backports/zstd/__init__.py")});
  mac.remove(marker);
  EXPECT_THAT(labels(), ElementsAre("warning[missing-file]"));
}

TEST_F(Records, WhatPipReplacedUnderAnotherNameIsNotMissed) {
  const Paths old = {source("torch/old.py"), source("torch-1.0.dist-info/METADATA"), file("bin/torch-old")};
  env.package("pytorch", old);
  for (const std::string& path : old) mac.remove(path);
  EXPECT_THAT(labels(), ElementsAre("error[missing-file]"));
  env.wheel("torch", {source("torch/new.py")});
  EXPECT_THAT(labels(), IsEmpty());

  // The wheel is now the one that must be whole.
  mac.remove(env.site + "/torch/new.py");
  EXPECT_THAT(commands_of(only("error[missing-file]")), ElementsAre(HasSubstr("pip install --force-reinstall")));
}

TEST_F(Records, AStaleDistInfoDoesNotHideWhatCondasPackageHasLost) {
  env.wheel("pen", {env.site + "/pen/gone_with_the_wheel.py"});
  const std::string nib = source("pen/nib.py");
  source("pen-1.0.dist-info/INSTALLER", "conda");
  env.package("pen", {nib, source("pen-1.0.dist-info/METADATA")});
  EXPECT_THAT(labels(), IsEmpty());
  mac.remove(nib);
  EXPECT_EQ(only("error[missing-file]").path(), nib);
}

TEST_F(Records, OneDeletedFolderIsOneFinding) {
  for (const std::string name : {"ant", "bee"}) env.package(name, {source(name + "/__init__.py")});
  remove_all(env.site + "/ant");
  remove_all(env.site + "/bee");
  EXPECT_EQ(labels().size(), 2U);
  remove_all(env.site);
  EXPECT_THAT(commands_of(only("error[missing-file]")), ElementsAre(HasSubstr("ant=1.0=h0_0 bee=1.0=h0_0")));
}

TEST_F(Records, ACopyWithoutLinksIsOneFindingAndGetsThemAllBack) {
  Paths links = {mac.symlink(base_prefix + "/share/terminfo/x/xterm", "../v/vt100")};
  env.package("ncurses", links, {.cached = true});
  for (const std::string name : {"ant", "z"}) {
    const std::string leaf = "lib" + name + ".1.dylib";
    const std::string library = env.dylib("lib" + name + ".1.2.dylib", {.id = "@rpath/" + leaf});
    links.push_back(env.link(leaf, "lib" + name + ".1.2.dylib"));
    env.package("lib" + name, {library, links.back()}, {.cached = true});
  }
  // The second request for libz is answered by the copy that the first has loaded.
  env.dylib("libuser.dylib", {.needs = {{"@rpath/libz.1.dylib"}}});
  env.module("user", {.needs = {{"@rpath/libz.1.dylib"}, {"@rpath/libuser.dylib"}, {"@rpath/libant.1.dylib"}}});
  for (const std::string& link : links) mac.remove(link);
  EXPECT_THAT(only("error[missing-file]").message(), HasSubstr("lost its links"));
  EXPECT_THAT(repair(), testing::UnorderedElementsAreArray(links));
}

TEST_F(Records, SoftLinksIntoACleanedCacheAreOneFinding) {
  const std::string cache = base_prefix + "/pkgs";
  const auto soft_link = [&](const std::string& name, const Paths& files) {
    env.package(name, files, {.cached = true});
    for (const std::string& path : files)
      mac.symlink(path, cache + "/" + name + "-1.0-h0_0" + path.substr(base_prefix.size()));
  };
  soft_link("ant", {source("ant/__init__.py"), source("ant-1.0.dist-info/INSTALLER", "conda"),
                    source("ant-1.0.dist-info/RECORD")});
  soft_link("tzdata", {file("share/zoneinfo/UTC")});
  EXPECT_THAT(labels(), IsEmpty());
  remove_all(cache);
  const Finding finding = only("error[missing-file]");
  EXPECT_THAT(finding.message(), HasSubstr("package cache that is gone"));
  EXPECT_THAT(commands_of(finding), ElementsAre(HasSubstr("ant=1.0=h0_0 tzdata=1.0=h0_0")));
}

TEST_F(Records, PythonsLinkMustLeadToPython) {
  env.package("pen", {source("pen/__init__.py")});
  mac.write("/usr/bin/false", link_program(), 0755);
  mac.symlink(base_prefix + "/bin/python", "/usr/bin/false");
  EXPECT_THAT(only("error[missing-file]").message(), HasSubstr("does not start this environment's python"));
  mac.remove(base_prefix + "/bin/python");
  EXPECT_EQ(only(check({"pen"}), "error[missing-file]").package(), "python");
}

TEST_F(Records, AnIntelEnvironmentWithoutPythonGetsItsLibraryBack) {
  remove_python();
  const std::string library = env.dylib("libgood.dylib", {.arch = "x86_64"});
  env.package("good", {library}, {.subdir = "osx-64", .cached = true});
  mac.remove(library);
  EXPECT_THAT(repair(), ElementsAre(library));
}

TEST_F(Records, PackagesWithoutTheirPythonAskForTheVersionOfTheirFolder) {
  env.package("pen", {source("pen/__init__.py")}, {.depends = {"python >=3.6"}});
  const std::string plan =
      R"({"prefix": "/Users/a/miniforge3", "actions": {"UNLINK": [{"name": "python", "version": "3.9.7"}]}})";
  EXPECT_THAT(labels_of(Inspector(options).preview(plan).findings()), ElementsAre("error[missing-package]"));
  remove_python();
  for (const Paths& names : {Paths(), Paths{"pen"}}) {
    const Finding finding = only(check(names), "error[missing-package]");
    EXPECT_EQ(finding.package(), "python");
    EXPECT_THAT(commands_of(finding).at(0), testing::EndsWith(" python=3.9"));
  }
}

TEST_F(Records, ARequirementThatIsGoneIsAnErrorOnlyIfItIsSureToBeImported) {
  const std::string core =
      source("frames/core.py", "\"\"\"\nimport numpy\n\"\"\"\ntry:\n    import numpy\nexcept: pass\n");
  env.package("frames", {source("frames/__init__.py", "import sys\nfrom .core import Frame\n"), core},
              {.depends = {"numpy >=1.20"}});
  EXPECT_THAT(labels(), IsEmpty());
  EXPECT_THAT(check().notes(), ElementsAre(HasSubstr("numpy is not installed")));
  EXPECT_EQ(only(check({"numpy"}), "error[missing-package]").package(), "numpy");

  source("frames/core.py", "import os, numpy.linalg as la\n");
  EXPECT_THAT(commands_of(only(check({"frames"}), "error[missing-package]")), ElementsAre(HasSubstr("numpy >=1.20")));
  source("numpy/__init__.py");
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(Records, ARequestedPackageMustHaveARecordUnlessItWasRemovedOrReplaced) {
  env.package("pytorch", {source("torch/__init__.py")});
  history("+conda-forge/osx-arm64::pytorch-1.0-h0_0\n# update specs: ['pytorch']\n");
  const std::string plan =
      R"({"prefix": "/Users/a/miniforge3", "actions": {"UNLINK": [{"name": "pytorch", "version": "1.0"}]}})";
  EXPECT_THAT(Inspector(options).preview(plan).findings(), IsEmpty());

  mac.remove(record("pytorch-1.0"));
  EXPECT_THAT(commands_of(only("error[missing-package]")), ElementsAre(HasSubstr("-c conda-forge pytorch=1.0=h0_0")));
  env.wheel("torch", {env.site + "/torch/__init__.py"});
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(Records, AKilledInstallIsKnownByTheCacheOrByItsDistInfo) {
  const std::string lost = source("sci/zeta.py");
  env.package("sci", {source("sci/__init__.py"), lost}, {.cached = true});
  mac.remove(record("sci-1.0"));
  EXPECT_THAT(labels(), IsEmpty());
  mac.remove(lost);
  const Finding finding = only("error[missing-package]");
  EXPECT_EQ(finding.message(), "sci is only half installed");
  EXPECT_EQ(finding.cures().at(0).basis(), "simulated");

  // Somebody's own copy, of another version.
  source("sci/__init__.py", "VERSION = 2\n");
  EXPECT_THAT(labels(), IsEmpty());

  remove_all(base_prefix + "/pkgs");
  source("sci-1.0.dist-info/INSTALLER", "conda");
  source("sci-1.0.dist-info/RECORD", "sci/__init__.py,,\nsci/zeta.py,,\n");
  EXPECT_THAT(commands_of(only("error[missing-package]")), ElementsAre(testing::EndsWith(" sci=1.0")));
}

TEST_F(Records, AnEmptyRecordIsSetAsideAndItsBuildInstalledAgain) {
  env.package("pen", {source("pen/__init__.py")});
  env.package("desk", {}, {.depends = {"pen"}});
  history("+bioconda/osx-arm64::pen-1.0-h0_0\n# update specs: ['pen']\n");
  mac.write(record("pen-1.0"), "");
  const Finding finding = only("error[damaged-record]");
  EXPECT_EQ(finding.package(), "pen");
  EXPECT_THAT(commands_of(finding), ElementsAre("mv " + record("pen-1.0") + " " + record("pen-1.0") + ".damaged",
                                                HasSubstr("-c bioconda pen=1.0=h0_0")));
}

TEST_F(Records, ATextWithNoLoaderErrorHasTheEnvironmentChecked) {
  const std::string codecs = file("lib/python3.9/encodings/__init__.py");
  env.package("python", {env.python, codecs}, {.version = "3.9.7"});
  const Paths texts = {"ModuleNotFoundError: No module named 'encodings'", "zsh: command not found: python",
                       "Could not find platform independent libraries <prefix>"};
  for (const std::string& text : texts) EXPECT_THAT(Inspector(options).explain(text).findings(), IsEmpty());
  mac.remove(codecs);
  for (const std::string& text : texts)
    EXPECT_EQ(only(Inspector(options).explain(text), "error[missing-file]").path(), codecs) << text;
}

}  // namespace
}  // namespace rpathfix::test
