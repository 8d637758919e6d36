#include <sys/stat.h>

#include "diagnose/world.h"
#include "support/real_env.h"
#include "support/run.h"

namespace rpathfix::test {
namespace {

using Healthy = World;

TEST_F(Healthy, PrintsOneLine) {
  scipy_over_openblas();
  EXPECT_THAT(to_text(check()), testing::MatchesRegex("No problems in base [^\n]*\n"));
}

TEST_F(Healthy, AWeakLibraryMayBeAbsent) {
  env.module("m", {.needs = {{"@rpath/libcuda.dylib", {"_launch"}, Need::Kind::weak}}});
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(Healthy, AFlatSymbolMayBeTheSystems) {
  env.module("m", {.flat = {"_PyLong_Type", "_sqrt"}});
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(Healthy, APlugInMayCountOnAHostThatWeDoNotKnow) {
  env.dylib("R/lib/libR.dylib");
  env.dylib("R/library/stats/libs/stats.so", {.needs = {{"@rpath/libR.dylib"}}});
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(Healthy, AModuleMayCountOnWhatItsDeclaredDependencyHasLoaded) {
  const Spec needs_torch = {.needs = {{"@rpath/libtorch.dylib"}}};
  env.package("torch", {env.dylib("python3.9/site-packages/torch/lib/libtorch.dylib"),
                        env.module("torch/_C", {.needs = needs_torch.needs, .rpaths = {"@loader_path/lib"}})});
  env.package("torchvision", {env.module("torchvision/_C", needs_torch)}, {.depends = {"torch"}});
  EXPECT_THAT(labels(), IsEmpty());
  EXPECT_TRUE(loads("torchvision"));
}

TEST_F(Healthy, AVenvsModuleMayCountOnWhatAPackageOfItsBaseHasLoaded) {
  const Spec needs_torch = {.needs = {{"@rpath/libtorch.dylib"}}};
  env.dylib("python3.9/site-packages/torch/lib/libtorch.dylib");
  env.module("torch/_C", {.needs = needs_torch.needs, .rpaths = {"@loader_path/lib"}});
  options.prefix = user_home + "/venv";
  mac.write(options.prefix + "/pyvenv.cfg", "home = " + base_prefix + "/bin\ninclude-system-site-packages = true\n");
  mac.symlink(options.prefix + "/bin/python", env.python);
  mac.write(options.prefix + "/lib/python3.9/site-packages/torchvision/_C.so", link_bundle(needs_torch));
  EXPECT_FALSE(check().broken());
}

TEST_F(Healthy, AnOptionalBackendIsAtMostAWarning) {
  env.module("numba/np/ufunc/tbbpool", {.needs = {{"@rpath/libtbb.12.dylib"}}});
  EXPECT_THAT(labels(), ElementsAre("warning[missing-library]"));
}

TEST_F(Healthy, FilesForOtherSystemsThatNothingLoadsArePassedOver) {
  env.dylib("clang/libclang_rt.asan_ios.dylib", {.platform = "ios", .minos = "14.0", .sdk = "14.0"});
  env.dylib("vendored/libintel.dylib", {.arch = "x86_64"});
  env.package("pytest-data", {mac.write(env.site + "/macholib/tests/broken.dylib", "\xCF\xFA\xED\xFE")});
  mac.write(env.lib + "/Main.class", std::string("\xCA\xFE\xBA\xBE\0\0\0\x3D", 8) + std::string(300, '\0'));
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(Healthy, TheCacheAndOtherEnvironmentsAreNoPartOfIt) {
  const Spec broken = {.needs = {{"@rpath/libgone.dylib"}}};
  mac.write(base_prefix + "/pkgs/tool-1.0-0/bin/tool", link_program(broken));
  Env(mac, base_prefix + "/envs/other").module("m", broken);
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(Healthy, WhatInstallersLeaveBehindIsPassedOver) {
  const Spec broken = {.needs = {{"@rpath/libgone.dylib"}}};
  env.module("~umpy/core", broken);
  env.program("tool.conda_trash", broken);
  env.program("../__clobbers__/tool/bin/tool", broken);
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(Healthy, AFolderOfDataIsPassedOverUnlessSomethingLinksItsFile) {
  const std::string library = env.dylib("../share/zoneinfo/libfoo.dylib", {.needs = {{"@rpath/libgone.dylib"}}});
  EXPECT_THAT(labels(), IsEmpty());
  env.module("m", {.needs = {{library}}});
  EXPECT_TRUE(check().broken());
}

TEST_F(Healthy, AWheelMayHoldABuildForEachPlatformOrEachMpi) {
  mac.write(env.site + "/w/darwin-x86_64/core.so", link_bundle({.arch = "x86_64"}));
  env.module("mpi4py/MPI.openmpi", {.needs = {{"@rpath/libmpi.40.dylib"}}});
  EXPECT_FALSE(check().broken());
}

TEST_F(Healthy, AUniversalProgramRunsAsTheRestOfAnIntelEnvironment) {
  const Env intel(mac, user_home + "/intel", Env::python_spec("x86_64"));
  Spec spec = {.needs = {{intel.dylib("libfoo.dylib", {.arch = "x86_64"})}}};
  const std::string arm = link_program(spec);
  spec.arch = "x86_64";
  mac.write(intel.prefix + "/bin/tool", fat({link_program(spec), arm}), 0755);
  options.prefix = intel.prefix;
  EXPECT_THAT(labels(), IsEmpty());
}

using BadFiles = World;

TEST_F(BadFiles, NeverHideTheRest) {
  scipy_over_a_dangling_link();
  const std::string record = mac.write(base_prefix + "/conda-meta/deep-1.0-0.json", std::string(100'000, '['));
  const std::string no_text = is_as_on_a_mac() ? "" : "\xFF";  // APFS takes only UTF-8
  mac.write(env.site + "/" + no_text + "\x1B[2J.cpython-39-darwin.so", "\xCF\xFA\xED\xFE");
  mac.symlink(env.lib + "/again", "..");
  ASSERT_EQ(mkfifo(mac.at(env.lib + "/pipe.dylib").c_str(), 0644), 0);
  const Report report = check();
  EXPECT_THAT(labels_of(report.findings()),
              ElementsAre("error[damaged-record]", "error[damaged-file]", "error[dangling-link]"));
  EXPECT_EQ(report.findings().at(0).path(), record);
  EXPECT_THAT(to_text(report), AllOf(Not(HasSubstr("\x1B")), Not(HasSubstr("\xFF"))));
}

TEST_F(BadFiles, TheNumberOfThreadsDoesNotChangeTheAnswer) {
  for (int i = 0; i < 80; ++i) {
    env.module(fmt::format("m{}", i), {.needs = {{fmt::format("@rpath/libgone{}.dylib", i % 3)}}});
  }
  options.jobs = 1;
  const std::string alone = to_json(check());
  options.jobs = 8;
  EXPECT_EQ(to_json(check()), alone);
  EXPECT_EQ(labels().size(), 3U);
}

TEST_F(BadFiles, APathThatNothingListsIsASlip) {
  EXPECT_THROW(check({env.lib + "/libtypo.dylib"}), Error);
  const Report report = check({mac.write(base_prefix + "/bin/script", "#!/bin/sh\n")});
  EXPECT_THAT(report.notes(), ElementsAre(HasSubstr("not a Mach-O file")));
}

/// They were installed off a Mac, so the files that hold the prefix truly have stale signatures.
TEST(RealEnvironments, HaveNoOtherFindingOnAnyRelease) {
  for (const char* name : {"python", "python-intel", "numpy", "pandas"}) {
    const std::optional<std::string> sysroot = real_sysroot(name);
    if (!sysroot) GTEST_SKIP() << "no real environments";
    for (const std::string macos : {"11.0", "12.0", "13.0", "14.4", "15.4", "27.0"}) {
      const Report report = Inspector({.prefix = real_prefix,
                                       .sysroot = *sysroot,
                                       .macos = macos,
                                       .quick = macos != "11.0" && macos != "27.0",
                                       .ignore = {"bad-signature"}})
                                .check();
      EXPECT_THAT(report.findings(), IsEmpty()) << name << " on " << macos << ":\n" << to_text(report);
    }
  }
}

}  // namespace
}  // namespace rpathfix::test
