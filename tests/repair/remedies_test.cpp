#include "macho/signature_forge.h"
#include "repair/repairs.h"

namespace rpathfix::test {
namespace {

using Restore = Repairs;

TEST_F(Restore, BringsBackALibraryAndTheLinksToIt) {
  scipy_over_openblas("libopenblas.0.dylib", true);
  const auto whole = mac.snapshot();
  mac.remove(env.lib + "/libopenblas.0.dylib");
  mac.remove(env.lib + "/liblapack.3.dylib");
  EXPECT_EQ(repair().size(), 2U);
  EXPECT_EQ(mac.snapshot(), whole);
}

TEST_F(Restore, ComesBeforeRepointingAndSigning) {
  scipy_over_openblas("libblas.3.dylib", true);
  const auto whole = mac.snapshot();
  env.link("liblapack.3.dylib", "libgone.dylib");
  tamper(env.lib + "/libopenblas.0.dylib", "_dgesv_");
  repair();
  EXPECT_EQ(mac.snapshot(), whole);
}

TEST_F(Restore, RefusesACachedCopyThatIsDamagedToo) {
  scipy_over_openblas("libopenblas.0.dylib", true);
  std::filesystem::resize_file(mac.at(env.lib + "/libopenblas.0.dylib"), 5000);  // through the hard link
  expect_no_repair();
}

TEST_F(Restore, BringsBackPythonCodeWithTheModule) {
  const std::string module = env.module("ink/core/_fast");
  const std::string code = mac.write(env.site + "/ink/core/__init__.py", "pass\n");
  const std::string test = mac.write(env.site + "/ink/tests/test_core.py", "pass\n");
  env.package("ink", {module, code, test}, {.cached = true});
  mac.remove(test);
  mac.remove(module);
  EXPECT_EQ(repair().size(), 1U);
  mac.remove(module);
  mac.remove(code);
  EXPECT_THAT(paths_in(Inspector(options).plan(check({module}))), ElementsAre(code, module));

  mac.remove(base_prefix + "/pkgs/ink-1.0-h0_0" + code.substr(base_prefix.size()));
  const Finding finding = only("error[missing-file]");
  EXPECT_EQ(finding.fix(), "none");
  EXPECT_THAT(words_of(finding), HasSubstr("--force-reinstall"));
}

TEST_F(Restore, LeavesWhatPipWrote) {
  env.package("m", {env.module("m")}, {.cached = true});
  env.wheel("m", {env.module("m", {.arch = "x86_64"})});
  expect_no_repair();
}

TEST_F(Restore, WritesThePrefixInAndSigns) {
  const std::string placeholder = "/opt/_h_env_placehold_placehold_placehold";
  const std::string cache = base_prefix + "/pkgs/foo-1.0-h0_0";
  const std::string cached =
      link_dylib({.id = "@rpath/libfoo.1.dylib", .needs = {{placeholder + "/lib/libbar.dylib"}}, .exports = {"_foo"}});
  mac.write(cache + "/lib/libfoo.1.dylib", cached, 0755);
  const std::string index = R"("name": "foo", "version": "1.0", "build": "h0_0", "subdir": "osx-arm64")";
  const std::string paths = fmt::format(
      R"({{"paths": [{{"_path": "lib/libfoo.1.dylib", "path_type": "hardlink", "sha256": "{}", "prefix_placeholder": "{}", "file_mode": "binary"}}]}})",
      sha256_hex(*memory_source(cached)), placeholder);
  mac.write(cache + "/info/index.json", "{" + index + "}");
  mac.write(cache + "/info/paths.json", paths);
  mac.write(base_prefix + "/conda-meta/foo-1.0-h0_0.json",
            fmt::format(R"({{{}, "extracted_package_dir": "{}", "paths_data": {}}})", index, cache, paths));
  env.dylib("libbar.dylib");
  env.module("m", needs_foo);
  const std::string library = env.lib + "/libfoo.1.dylib";
  EXPECT_THAT(repair(), ElementsAre(library));
  EXPECT_EQ(slice_of(library).dependencies().at(0).load_path(), env.lib + "/libbar.dylib");
  EXPECT_TRUE(signature_is_valid(mac.read(library)));
}

using Repoint = Repairs;

TEST_F(Repoint, FollowsTheDeclaredDependenciesOfTheLinksOwner) {
  scipy_over_a_dangling_link();
  env.package("rival", {env.dylib("libmkl.dylib", {.exports = {"_dgesv_"}})});
  EXPECT_THAT(repair(), ElementsAre(env.lib + "/liblapack.3.dylib"));
  EXPECT_EQ(link_target(env.lib + "/liblapack.3.dylib"), "libopenblas.0.dylib");
}

TEST_F(Repoint, ChoosingAmongSeveralIsUnsafe) {
  scipy_over_a_dangling_link();
  env.package("libblas", {env.dylib("libmkl.dylib", {.exports = {"_dgesv_"}})}, {.depends = {"libopenblas"}});
  EXPECT_EQ(repair_unsafely().size(), 1U);
}

TEST_F(Repoint, ALinkThatNoPackageOwnsIsUnsafe) {
  scipy_over_a_dangling_link();
  mac.remove(base_prefix + "/conda-meta/liblapack-1.0-h0_0.json");
  EXPECT_EQ(repair_unsafely().size(), 1U);
}

TEST_F(Repoint, NeedsEverySymbolOfEveryRequesterEvenWhenQuick) {
  scipy_over_a_dangling_link();
  env.module("other", {.needs = {{.load_path = "@rpath/liblapack.3.dylib", .lazy_symbols = {"_zheev_"}}}});
  options.quick = true;
  expect_no_repair();
}

TEST_F(Repoint, NeverCrossesVersionsThoughTheDeadTargetMay) {
  env.package("libfoo", {env.dylib("libfoo.8.dylib", has_foo), env.link("libfoo.7.dylib", "libfoo.7.1.dylib"),
                         env.link("libfoo.dylib", "libfoo.7.1.dylib")});
  env.module("m", {.needs = {{"@rpath/libfoo.7.dylib", {"_foo"}}}});
  expect_no_repair();
  env.module("m", {.needs = {{"@rpath/libfoo.dylib", {"_foo"}}}});
  EXPECT_THAT(repair(), ElementsAre(env.lib + "/libfoo.dylib"));
}

TEST_F(Repoint, NeverWakesAWeakLinkThatWouldKillPython) {
  env.program("python3.9", {.needs = {{.load_path = "@rpath/libfoo.1.dylib", .kind = Need::Kind::weak}},
                            .rpaths = {"@loader_path/../lib"}});
  const std::string library = env.dylib("libfoo.1.2.dylib", has_foo);
  env.package("foo", {library, env.link("libfoo.1.dylib", "libfoo.1.1.dylib")});
  tamper(library, "_foo");
  env.module("m", {.needs = {{"@rpath/libfoo.1.dylib"}}});
  options.quick = true;
  EXPECT_THAT(paths_in(plan()), IsEmpty());
}

TEST_F(Repoint, ALongerNumberIsAnotherVersion) {
  env.package("openssl", {env.dylib("libssl.1.dylib", has_foo), env.link("libssl.1.1.dylib", "libgone.dylib")});
  env.module("m", {.needs = {{"@rpath/libssl.1.1.dylib", {"_foo"}}}});
  expect_no_repair();
}

TEST_F(Repoint, MendsTheOwnedLinkOfAChainAndALinkThatIsNamed) {
  scipy_over_openblas("libmid.dylib");
  env.link("libmid.dylib", "libgone.dylib");
  const std::string link = env.lib + "/liblapack.3.dylib";
  EXPECT_THAT(paths_in(plan()), ElementsAre(link));
  env.link("liblapack.3.dylib", "libopenblas.dylib");
  EXPECT_THAT(paths_in(plan(false, {link})), ElementsAre(link));
}

using Reach = Repairs;

TEST_F(Reach, AddsOneRpathForAllThatAFolderHolds) {
  env.dylib("liba.dylib");
  env.dylib("libb.dylib");
  const std::string tool = env.program("tool", {.needs = {{"@rpath/liba.dylib"}, {"@rpath/libb.dylib"}}});
  env.package("tool", {tool}, {.cached = true});
  const auto cache = mac.snapshot(base_prefix + "/pkgs");
  EXPECT_THAT(to_text(plan()), HasSubstr("Reinstalling or updating tool will discard"));
  EXPECT_THAT(to_text(plan()), HasSubstr("An rpath is a folder"));
  EXPECT_THAT(repair(), ElementsAre(tool));
  EXPECT_THAT(slice_of(tool).rpaths(), ElementsAre("@loader_path/../lib"));
  EXPECT_TRUE(signature_is_valid(mac.read(tool)));
  EXPECT_EQ(mac.snapshot(base_prefix + "/pkgs"), cache);
}

TEST_F(Reach, RewritesTheLoadPathWhenAnRpathWouldDisturbAnotherLibrary) {
  for (const char* name : {"libz.dylib", "private/libz.dylib", "private/libfoo.dylib"}) env.dylib(name);
  const std::string module = env.module("m", {.needs = {{"@rpath/libz.dylib"}, {"@rpath/libfoo.dylib"}}});
  const std::string bystander = env.program("tool", {.needs = {{"@rpath/libfoo.dylib"}}});
  repair();
  EXPECT_EQ(slice_of(module).dependencies().at(1).load_path(), "@loader_path/../../private/libfoo.dylib");
  EXPECT_THAT(slice_of(bystander).rpaths(), ElementsAre("@loader_path/../lib/private"));
}

TEST_F(Reach, GuardsFilesOutsideThePathsThatWereNamed) {
  for (const char* name : {"libz.dylib", "private/libz.dylib", "private/libopt.dylib"}) env.dylib(name);
  env.dylib("libmid.dylib", {.needs = {{"@rpath/libopt.dylib"}, {"@rpath/libz.dylib"}}});
  const std::string bystander = env.program(
      "tool", {.needs = {{"@rpath/libmid.dylib"}}, .rpaths = {"@loader_path/../lib", "@loader_path/../lib/private"}});
  const std::string module = env.module("m", {.needs = {{"@rpath/libmid.dylib"}}});
  const Paths before = Inspector(options).trace(bystander).images();
  rpathfix::apply(plan(false, {module}));
  EXPECT_TRUE(loads(module));
  EXPECT_EQ(Inspector(options).trace(bystander).images(), before);
}

TEST_F(Reach, UsesTheRoomOfADeadRpath) {
  env.dylib("a-folder-with-a-rather-long-name/libfoo.1.dylib", has_foo);
  const std::string tool = env.program(
      "tool", {.needs = needs_foo.needs, .rpaths = {"/Users/builder/" + std::string(60, 'x')}, .padding = 0});
  repair();
  EXPECT_THAT(slice_of(tool).rpaths(), ElementsAre("@loader_path/../lib/a-folder-with-a-rather-long-name"));
}

TEST_F(Reach, MakesALinkOnlyWhereNoEditFits) {
  env.dylib(std::string(120, 'x') + "/libfoo.1.dylib", has_foo);
  env.program("tool", {.needs = needs_foo.needs, .rpaths = {"@loader_path/../lib"}, .padding = 0});
  EXPECT_THAT(repair(), ElementsAre(env.lib + "/libfoo.1.dylib"));
}

TEST_F(Reach, ChoosingAmongSeveralIsUnsafeUnlessTheSymbolsDecide) {
  env.dylib("a/libfoo.1.dylib");
  env.dylib("b/libfoo.1.dylib", has_foo);
  env.program("tool", needs_foo);
  EXPECT_EQ(only("error[missing-rpath]").fix(), "safe");
  env.dylib("a/libfoo.1.dylib", has_foo);
  EXPECT_EQ(repair_unsafely().size(), 1U);
}

TEST_F(Reach, WithNoRoomAtAllNamesTheLinkerFlag) {
  env.dylib(std::string(120, 'x') + "/libfoo.1.dylib", has_foo);
  env.program("tool", {.needs = needs_foo.needs, .padding = 0});
  expect_no_repair();
  EXPECT_THAT(words_of(only("error[missing-rpath]")), HasSubstr("-headerpad_max_install_names"));
}

TEST_F(Reach, NeverBreaksTheSliceThatWorks) {
  env.dylib("libfoo.1.dylib");
  Spec spec = {.needs = {{mac.write("/usr/local/opt/foo/libfoo.1.dylib",
                                    link_dylib({.id = "libfoo.1.dylib", .arch = "x86_64"}))}}};
  const std::string arm = link_program(spec);
  spec.arch = "x86_64";
  mac.write(base_prefix + "/bin/tool", fat({link_program(spec), arm}), 0755);
  expect_no_repair();
}

TEST_F(Reach, DoesNotWakeABrokenWeakLibrary) {
  env.dylib("private/libfoo.1.dylib");
  env.dylib("private/libweak.dylib", {.needs = {{"/gone/libq.dylib"}}});
  const std::string module = env.module(
      "m", {.needs = {{"@rpath/libfoo.1.dylib"}, {.load_path = "@rpath/libweak.dylib", .kind = Need::Kind::weak}}});
  rpathfix::apply(plan());
  EXPECT_TRUE(loads(module));
}

TEST_F(Reach, AQuickRepairDoesNotLeadToALibraryThatKills) {
  tamper(env.dylib("private/libfoo.1.dylib", {.exports = {"_foo", "_mark"}}), "_mark");
  env.module("m", needs_foo);
  options.quick = true;
  EXPECT_THAT(paths_in(plan()), IsEmpty());
}

TEST_F(Reach, AnotherWheelsPrivateCopyIsUnsafe) {
  env.dylib("python3.9/site-packages/sklearn/.dylibs/libfoo.1.dylib", has_foo);
  env.module("m", needs_foo);
  EXPECT_THAT(labels(), ElementsAre("error[missing-library]"));
  EXPECT_EQ(repair_unsafely().size(), 1U);
}

TEST_F(Reach, NeverLeadsAModuleToASecondPython) {
  env.dylib("libpython3.9.dylib");
  env.module("m", {.needs = {{"/Library/x/libpython3.9.dylib"}}});
  expect_no_repair();
  EXPECT_THAT(words_of(only("error[foreign-path]")), HasSubstr("dynamic_lookup"));
}

TEST_F(Reach, NeverGoesThroughALinkToAnotherVersion) {
  env.dylib("private/libfoo.2.dylib", has_foo);
  env.link("private/libfoo.1.dylib", "libfoo.2.dylib");
  env.program("tool", needs_foo);
  expect_no_repair();
}

TEST_F(Reach, NeverMakesAFileNameOneLibraryTwice) {
  env.dylib("libfoo.dylib");
  const std::string module = env.module("m", {.needs = {{"/one/libfoo.dylib"}, {"/two/libfoo.dylib"}}});
  repair();
  const Slice slice = slice_of(module);
  EXPECT_NE(slice.dependencies().at(0).load_path(), slice.dependencies().at(1).load_path());
}

TEST_F(Reach, MendsAMovedEnvironmentInPythonAlone) {
  const Env moved(mac, user_home + "/moved", {.rpaths = {"/old/conda/lib"}});
  options.prefix = moved.prefix;
  mac.write(moved.lib + "/pkgconfig/foo.pc", "prefix=/old/conda\n");
  moved.dylib("libfoo.1.dylib", has_foo);
  moved.dylib("private/libfoo.1.dylib", has_foo);
  for (const char* name : {"a", "b"}) moved.module(name, needs_foo);
  EXPECT_THAT(repair(), ElementsAre(moved.python, moved.lib + "/pkgconfig/foo.pc"));
}

using Borrow = Repairs;

TEST_F(Borrow, BringsWhatTheLibraryNeedsAndKeepsNoTieToItsSource) {
  const Env geo(mac, base_prefix + "/envs/geo");
  geo.dylib("libfoo.1.dylib", {.needs = {{geo.dylib("libbar.dylib")}}, .rpaths = {geo.lib}, .exports = {"_foo"}});
  const std::string module = env.module("m", needs_foo);
  EXPECT_THAT(repair_unsafely(), ElementsAre(env.lib + "/libbar.dylib", env.lib + "/libfoo.1.dylib"));
  std::filesystem::remove_all(mac.at(geo.prefix));
  EXPECT_TRUE(loads(module));
}

TEST_F(Borrow, RefusesALibraryThatWouldNotLoadHere) {
  Env(mac, base_prefix + "/envs/geo")
      .dylib("libfoo.1.dylib", {.needs = {{"@rpath/libgone.dylib"}}, .exports = {"_foo"}});
  env.module("m", needs_foo);
  expect_no_repair();
}

TEST_F(Borrow, RefusesDamageAndALinkAcrossVersions) {
  const Env geo(mac, base_prefix + "/envs/geo");
  env.module("m", needs_foo);
  tamper(geo.dylib("libfoo.1.dylib", {.exports = {"_foo", "_mark"}}), "_mark");
  expect_no_repair();
  geo.dylib("libfoo.1.dylib", {.needs = {{"@rpath/libffi.7.dylib"}}, .exports = {"_foo"}});
  geo.dylib("libffi.8.dylib");
  geo.link("libffi.7.dylib", "libffi.8.dylib");
  expect_no_repair();
}

using Sign = Repairs;

TEST_F(Sign, IsSafeOnlyForWhatMatchesItsRecord) {
  const std::string module = env.module("m", {.exports = {"_mark"}});
  env.package("m", {module});
  tamper(module, "_mark");
  EXPECT_EQ(only("error[bad-signature]").fix(), "unsafe");
  env.package("m", {module});
  EXPECT_THAT(repair(), ElementsAre(module));
  EXPECT_TRUE(signature_is_valid(mac.read(module)));
}

TEST_F(Sign, AnEditDoesNotPassOffDamageAsSoundEvenWhenQuick) {
  env.dylib("libfoo.1.dylib", has_foo);
  tamper(env.program("tool", {.needs = needs_foo.needs, .exports = {"_mark"}}), "_mark");
  options.quick = true;
  EXPECT_EQ(repair_unsafely().size(), 1U);
}

TEST_F(Sign, ReplacingADevelopersSignatureIsUnsafe) {
  env.dylib("libfoo.1.dylib", has_foo);
  const Forgery certified = {.flags = 0, .team = "TEAM123456", .blobs = {{macho::cs::slot::cms, "a certificate"}}};
  mac.write(base_prefix + "/bin/tool", forged(link_program(needs_foo), certified), 0755);
  EXPECT_EQ(repair_unsafely().size(), 1U);
}

TEST_F(Sign, ADuplicateRpathIsDroppedBeforeItMatters) {
  const std::string library =
      env.dylib("libfoo.1.dylib", {.rpaths = {"/a", "/a/", "/a"}, .exports = {"_foo"}, .sdk = "0.0"});
  env.module("m", needs_foo);
  repair();
  EXPECT_THAT(slice_of(library).rpaths(), ElementsAre("/a", "/a/"));
}

}  // namespace
}  // namespace rpathfix::test
