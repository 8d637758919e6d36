// Asking by the name that one imports or installs, and asking who needs a library.
#include <functional>

#include "diagnose/world.h"

namespace rpathfix::test {
namespace {

class ByName : public World {
 protected:
  std::string refusal_of(const std::function<void(const Inspector&)>& ask) const {
    try {
      ask(Inspector(options));
    } catch (const Error& error) {
      return error.code() + ": " + error.what();
    }
    return "none";
  }
};

TEST_F(ByName, ANameCoversItsPackageAndTheModulesThatItRequires) {
  const std::string flapack = scipy_over_a_dangling_link();
  env.module("scipy/sparse/_fine");
  env.package("numpy", {env.module("numpy/_core")});
  env.package("scikit-learn", {mac.write(env.site + "/sklearn/__init__.py", "")}, {.depends = {"scipy"}});
  for (const char* name : {"scipy", "scipy.linalg", "scipy.linalg._flapack", "sklearn", "Scikit_Learn"}) {
    EXPECT_THAT(only(check({name}), "error[dangling-link]").affected(), ElementsAre(flapack)) << name;
  }
  for (const char* name : {"numpy", "scipy.sparse", "libopenblas"}) EXPECT_FALSE(check({name}).broken()) << name;
  EXPECT_THAT(check({"scipy.sparse"}).notes(), ElementsAre(HasSubstr("Another part of scipy does not load")));
  EXPECT_THAT(check({"numpy._core"}).notes(), testing::IsEmpty());
  EXPECT_THAT(only(check({"sklearn"}), "error[dangling-link]").cures().at(0).steps().at(0), Contains("sklearn"));
  EXPECT_THAT(refusal_of([](const Inspector& inspector) { inspector.check({"scipy.nothing"}); }),
              testing::StartsWith("not-found"));
}

TEST_F(ByName, APackageWhoseFilesAreAllGoneIsStillKnown) {
  const std::string module = env.module("ink/_core");
  env.package("inkpot", {module});
  std::filesystem::remove_all(mac.at(env.site + "/ink"));
  for (const char* name : {"inkpot", "ink", "ink._core"})
    EXPECT_EQ(only(check({name}), "error[missing-file]").path(), module) << name;
}

TEST_F(ByName, PythonCodeThatIsGoneIsNoticed) {
  const auto source = [&](const std::string& file) { return mac.write(env.site + "/" + file, "pass\n"); };
  const std::string start = source("dateutil/__init__.py");
  const std::string zones = source("dateutil/tz.py");
  env.package("python-dateutil", {start, zones, source("dateutil/parser.py")});
  env.package("frames", {source("frames.py")}, {.depends = {"python-dateutil"}});

  std::filesystem::remove(mac.at(zones));
  EXPECT_EQ(only(check({"dateutil.tz"}), "error[missing-file]").path(), zones);
  EXPECT_THAT(check({"dateutil.parser"}).findings(), testing::IsEmpty());

  source("dateutil/tz.py");
  std::filesystem::rename(mac.at(start), mac.at(start + "c"));
  EXPECT_THAT(check({"dateutil"}).findings(), testing::IsEmpty());
  std::filesystem::remove(mac.at(start + "c"));
  EXPECT_EQ(only(check({"dateutil"}), "error[missing-file]").path(), start);

  std::filesystem::remove_all(mac.at(env.site + "/dateutil"));
  for (const char* name : {"dateutil", "python-dateutil"})
    EXPECT_EQ(only(check({name}), "error[missing-file]").path(), start) << name;
  EXPECT_EQ(only(check({"frames"}), "error[missing-file]").path(), start);
}

TEST_F(ByName, APackageOfLinksCoversWhatTheyLeadTo) {
  scipy_over_openblas();
  EXPECT_EQ(check({"libblas"}).checked(), 2U);
  mac.remove(env.lib + "/libopenblas.0.dylib");
  for (const char* name : {"libblas", "libopenblas"})
    EXPECT_EQ(only(check({name}), "error[missing-file]").package(), "libopenblas") << name;
  EXPECT_THAT(check({"libblas"}).findings().at(0).message(), testing::StartsWith("libopenblas, which"));
}

TEST_F(ByName, TreeOpensEachModuleOfAnImport) {
  const std::string flapack = scipy_over_openblas();
  const std::string fblas = env.module("scipy/linalg/_fblas", {.needs = {{"@rpath/libblas.3.dylib"}}});
  EXPECT_THAT(Inspector(options).trace("scipy.linalg._flapack").images(),
              AllOf(Contains(flapack), Not(Contains(fblas))));
  env.module("scipy/_plain");
  const Trace whole = Inspector(options).trace("scipy");
  EXPECT_THAT(whole.images(), AllOf(Contains(flapack), Contains(fblas)));
  EXPECT_THAT(to_text(whole), AllOf(HasSubstr("[see above]"), HasSubstr("and 1 module with nothing but system")));
}

TEST_F(ByName, TreeOfAnImportFailsIfAnyModuleDoesAndTellsASharedFaultOnce) {
  env.dylib("libmid.dylib", {.needs = {{"@rpath/libgone.dylib"}}});
  env.module("ink/_a");
  for (const char* name : {"ink/_b", "ink/_c"}) env.module(name, {.needs = {{"@rpath/libmid.dylib"}}});
  env.module("ink/_z");
  const Trace trace = Inspector(options).trace("ink");
  EXPECT_FALSE(trace.loads());
  EXPECT_THAT(trace.dyld_message(), AllOf(HasSubstr("ink/_b."), HasSubstr("libgone")));
  EXPECT_EQ(trace.all_failures().size(), 1);
}

TEST_F(ByName, TreeOfAPackageTakesItsProgramItsLibrariesOrWhatItRequires) {
  const std::string flapack = scipy_over_openblas();
  const std::string curl = env.program("curl");
  env.package("curl", {env.program("acurl"), curl, env.dylib("libcurl.dylib")});
  env.package("scikit-learn", {mac.write(env.site + "/sklearn/__init__.py", "")}, {.depends = {"scipy"}});
  env.package("six", {mac.write(env.site + "/six.py", "")});
  const Inspector inspector(options);
  EXPECT_EQ(inspector.trace("curl").program(), curl);
  EXPECT_THAT(inspector.trace("libopenblas").images(), Contains(env.lib + "/libopenblas.0.dylib"));
  EXPECT_THAT(inspector.trace("sklearn").images(), Contains(flapack));
  EXPECT_THAT(refusal_of([](const Inspector& one) { one.trace("six"); }), HasSubstr("has no compiled code"));
}

TEST_F(ByName, TreeFailsForAFileThatOnlyTheRecordsStillList) {
  scipy_over_openblas();
  const std::string lost = env.module("ink/_b");
  const std::string curl = env.program("curl");
  const std::string library = env.dylib("libquill.dylib");
  env.package("py-ink", {env.module("ink/_a"), lost});
  env.package("curl", {curl, env.dylib("libcurl.dylib")});
  env.package("quill", {library});
  for (const std::string& file : {lost, curl, library}) mac.remove(file);

  const std::vector<std::pair<std::string, std::string>> cases = {
      {"ink", lost}, {"ink._b", lost}, {"py-ink", lost}, {"curl", curl}, {"quill", library}};
  for (const auto& [name, file] : cases) {
    const Trace trace = Inspector(options).trace(name);
    EXPECT_FALSE(trace.loads()) << name;
    EXPECT_THAT(to_text(trace), HasSubstr(file.substr(file.rfind('/')))) << name;
  }
  for (const char* name : {"ink._a", "scipy"}) EXPECT_TRUE(Inspector(options).trace(name).loads()) << name;
}

TEST_F(ByName, WhyOfAnImportTellsWhichPackagesRequireIt) {
  env.package("inkpot", {env.module("ink/_core")});
  env.package("quill", {env.module("quill/_core")}, {.depends = {"inkpot >=1"}});
  env.package("desk", {env.module("desk/_core")}, {.depends = {"quill"}});
  for (const char* name : {"ink", "inkpot"}) {
    const std::vector<Library> matches = Inspector(options).why(name);
    ASSERT_EQ(matches.size(), 1);
    EXPECT_EQ(matches.front().kind(), "package");
    EXPECT_THAT(to_text(matches), HasSubstr("inkpot is a package that has no library. It is required by:\n"
                                            "  quill, which is here for desk\n"));
  }
}

TEST_F(ByName, WhyTellsOnlyTheEndsOfALongChain) {
  for (int i = 0; i < 9; ++i) {
    Spec spec;
    if (i > 0) spec.needs = {{fmt::format("@rpath/libc{}x.dylib", i - 1)}};
    env.package(fmt::format("c{}", i), {env.dylib(fmt::format("libc{}x.dylib", i), spec)},
                {.depends = {fmt::format("c{}", i - 1)}});
  }
  const std::vector<Library> matches = Inspector(options).why("libc0x.dylib");
  EXPECT_THAT(to_text(matches), HasSubstr("c1, which is here for c2, for c3, for c4, for c5, for 2 more, for c8\n"));
  EXPECT_THAT(to_text(matches, {.verbose = true}), HasSubstr("for c5, for c6, for c7, for c8\n"));
  EXPECT_EQ(matches.front().needed_by().back().through().size(), 7);
}

TEST_F(ByName, WhyGivesTheChainUpToWhatWasAskedFor) {
  const std::string flapack = scipy_over_openblas();
  const std::string runtime = env.dylib("libgfortran.5.dylib");
  env.package("libgfortran5", {runtime, env.link("libgfortran.dylib", "libgfortran.5.dylib")});
  const std::string openblas =
      env.dylib("libopenblas.0.dylib", {.needs = {{"@rpath/libgfortran.5.dylib"}}, .exports = {"_dgesv_"}});
  env.package("learn", {}, {.depends = {"scipy"}});
  for (const std::string& name : Paths{"libgfortran.dylib", "libgfortran5", "gfortran", runtime}) {
    const std::vector<Library> found = Inspector(options).why(name);
    ASSERT_EQ(found.size(), 1U) << name;
    EXPECT_EQ(found[0].path(), runtime);
    ASSERT_EQ(found[0].needed_by().size(), 2U);
    EXPECT_EQ(found[0].needed_by()[1].path(), flapack);
    EXPECT_THAT(found[0].needed_by()[1].through(), ElementsAre(openblas));
    EXPECT_THAT(to_text(found),
                AllOf(HasSubstr("belongs to libgfortran5"), HasSubstr("scipy, which is here for learn")));
  }
}

TEST_F(ByName, WhyKnowsALibraryThatIsAbsent) {
  scipy_over_a_dangling_link();
  const std::vector<Library> found = Inspector(options).why("liblapack.3.dylib");
  EXPECT_EQ(found.at(0).path(), "");
  EXPECT_EQ(found.at(0).load_path(), "@rpath/liblapack.3.dylib");
  EXPECT_EQ(found.at(0).needed_by().at(0).package(), "scipy");
  EXPECT_THAT(refusal_of([](const Inspector& inspector) { inspector.why("libnothing"); }),
              testing::StartsWith("not-found"));
}

TEST_F(ByName, TheImagesOfAnEnvironmentAndTheirOwners) {
  const std::string flapack = scipy_over_openblas();
  mac.write(base_prefix + "/bin/script", "#!/bin/sh\n");
  const Inspector inspector(options);
  EXPECT_THAT(inspector.images(), ElementsAre(env.python, env.lib + "/libopenblas.0.dylib", flapack));
  EXPECT_EQ(inspector.owner(flapack), "scipy");
  EXPECT_EQ(inspector.owner(base_prefix + "/bin/script"), "");
}

TEST_F(ByName, MarkdownHasTheVersionsHidesTheHomeFolderAndKeepsNamesText) {
  scipy_over_a_dangling_link();
  env.module("a```b", {.needs = {{"/Users/ann/libx.dylib"}}});
  const std::string text = to_markdown(check(), {.verbose = true});
  EXPECT_THAT(text,
              AllOf(HasSubstr("liblapack 1.0 h0_0 conda-forge"), HasSubstr("python 3.9.7"), HasSubstr("~/miniforge3"),
                    HasSubstr("/Users/ann/"), Not(HasSubstr("/Users/a/")), HasSubstr("\n````text\n")));
  EXPECT_THAT(text, HasSubstr("\n    ~/miniforge3/lib          broken link")) << "as wide as the home folder was";
}

}  // namespace
}  // namespace rpathfix::test
