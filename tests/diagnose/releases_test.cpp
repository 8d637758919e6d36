// What a new macOS refuses, and what only the Mac itself shows.

#include "diagnose/diagnosis.h"
#include "diagnose/rule.h"
#include "edit/editor.h"
#include "fs/disk_view.h"
#include "support/judge.h"
#include "support/run.h"
#include "world.h"

namespace rpathfix::test {
namespace {

class Releases : public World {
 protected:
  static std::string signed_again(const std::string& bytes) {
    const SourcePtr result = edit::edited(memory_source(bytes), {}, "module");
    return result->read(0, result->size());
  }

  std::string with_zero_fill_offset(const std::string& name) const {
    const std::string module = env.module(name, {.flat = {"_PyLong_Type"}});
    return mac.write(module, signed_again(with_zero_fill_section(mac.read(module))), 0755);
  }

  /// False on a disk that keeps no attributes.
  bool quarantine(const std::string& path, const std::string& flags = "0081") const {
    const std::string mark = flags + ";65a1b2c3;Safari;";
#ifdef __APPLE__
    return run({"/usr/bin/xattr", "-w", "com.apple.quarantine", mark, mac.at(path).string()}).status == 0;
#else
    const char* script = "import os, sys; os.setxattr(sys.argv[1], 'user.com.apple.quarantine', sys.argv[2].encode())";
    return run({"python", "-c", script, mac.at(path).string(), mark}).status == 0;
#endif
  }

  Paths labels_on_a_mac_that_runs(const std::string& arch, const scan::Scope& scope = {}) const {
    const auto machine = std::make_shared<scan::Machine>(
        fs::disk_view(fs::Sysroot(mac.root())), scan::Setup{.dyld = {.macos = Version::of(15), .only_arch = arch}});
    Paths rules;
    for (const diagnose::Finding& finding :
         diagnose::diagnose(std::make_shared<scan::ActivatedEnv>(machine, base_prefix), scope).findings)
      rules.emplace_back(finding.rule->name);
    return rules;
  }
};

TEST_F(Releases, AZeroFillOffsetIsAWarningBefore27AndIsRepairedOnBoth) {
  const Paths modules = {with_zero_fill_offset("scipy/_spropack"), with_zero_fill_offset("scipy/_dpropack")};
  env.wheel("scipy", modules);
  const auto before = mac.snapshot();
  for (const auto& [macos, label] : {std::pair{"15.4", "warning[refused-file]"}, {"27.0", "error[refused-file]"}}) {
    options.macos = macos;
    const Inspector inspector(options);
    const Report report = inspector.check();
    EXPECT_EQ(only(report, label).fix(), "safe");
    rpathfix::apply(inspector.plan(report));
    EXPECT_THAT(labels(), IsEmpty());
    for (const std::string& module : modules) {
      EXPECT_TRUE(signature_is_valid(mac.read(module)));
      EXPECT_THAT(output_of({"llvm-otool", "-l", mac.at(module).string()}),
                  testing::ContainsRegex("__thread_bss\n[^\n]*\n[^\n]*\n[^\n]*\n *offset 0\n"));
    }
    undo(options);
    EXPECT_EQ(mac.snapshot(), before);
  }
}

TEST_F(Releases, APastedZeroFillErrorIsCuredWhereFixDoesNotWrite) {
  const std::string module =
      mac.write("/Applications/K.app/_spropack.so", mac.read(with_zero_fill_offset("scipy/_spropack")));
  options.prefix.clear();
  options.macos.clear();
  const Report report = Inspector(options).explain(
      "ImportError: dlopen(" + module +
      ", 0x0002):\n  section '__DATA/__thread_bss' has a zero-fill section type, but offset field is not zero");
  EXPECT_THAT(commands_of(only(report, "error[refused-file]")), Contains(HasSubstr("--clear-zero-fill " + module)));
  edit_file(module, {Edit::clear_zero_fill_offsets()}, options);
  options.macos = "27.0";
  EXPECT_TRUE(loads(module));
}

TEST_F(Releases, AnOldFilesStringTableCountsOnlyWhenAPasteShowsIt) {
  const std::string module = env.module("rusty");
  std::string bytes = mac.read(module);
  const std::size_t symtab = bytes.find(std::string("\2\0\0\0\30\0\0\0", 8));
  bytes.at(symtab + 16) |= 4;
  bytes.at(symtab + 20) = 4;
  mac.write(module, signed_again(bytes));
  options.macos = "27.0";
  EXPECT_THAT(labels(), IsEmpty());
  const std::string text = fmt::format(
      "dlopen({0}, 0x0002): tried: '{0}' (mis-aligned LINKEDIT string pool, fileOffset=0x0001FBBC)", module);
  EXPECT_EQ(only(Inspector(options).explain(text), "error[refused-file]").path(), module);
  env.module("rusty", {.exports = {"_again"}});
  EXPECT_THAT(Inspector(options).explain(text).findings(), IsEmpty());
}

TEST_F(Releases, SixteenIsTwentySixAndALaterOneSaysWhoseRulesItHas) {
  env.module("new", {.minos = "26.0", .sdk = "26.0"});
  options.macos = "16.0";
  EXPECT_THAT(to_text(check()), HasSubstr("would load on macOS 26.0."));
  options.macos = "41";
  EXPECT_THAT(to_text(check()), HasSubstr("macOS 41.0, by the rules of macOS 27.0"));
}

TEST_F(Releases, AQuarantinedDownloadIsClearedAsAWholeAndAlone) {
  const std::string sdk = user_home + "/Downloads/sdk";
  const std::string library = mac.write(sdk + "/lib/arm64/libsdk.dylib", link_dylib({.id = "libsdk.dylib"}));
  env.module("m", {.needs = {{library}}});
  if (!quarantine(library, "00c1")) GTEST_SKIP() << "this disk keeps no attributes";
  EXPECT_THAT(labels(), IsEmpty());
  for (const std::string& path : {library, sdk + "/lib/arm64", sdk + "/lib", sdk, user_home + "/Downloads"})
    quarantine(path);
  const Finding finding = only("error[bad-signature]");
  EXPECT_THAT(commands_of(finding), ElementsAre("xattr -dr com.apple.quarantine " + sdk));
  EXPECT_EQ(finding.fix(), "none");
  const std::string message = Inspector(options).trace(finding.affected().front()).dyld_message();
  EXPECT_EQ(commands_of(only(Inspector(options).explain(message), "error[bad-signature]")), commands_of(finding));
}

TEST_F(Releases, APastedQuarantineNeverClearsAllOfDownloads) {
  const std::string file = "/Users/b/Downloads/libsdk.dylib";
  const Report report =
      Inspector(options).explain(fmt::format("dlopen({0}, 0x0006): tried: '{0}' (code signature in '{0}' not valid for "
                                             "use in process: library load disallowed by system policy)",
                                             file));
  EXPECT_THAT(commands_of(only(report, "error[bad-signature]")), ElementsAre("xattr -dr com.apple.quarantine " + file));
}

TEST_F(Releases, AnEnvironmentThatThisMacCannotRunIsOneError) {
  env.module("m");
  env.program("tool");
  const std::string spare = env.program("intel-tool", {.arch = "x86_64"});
  EXPECT_THAT(labels_on_a_mac_that_runs("x86_64"), ElementsAre("cannot-run"));
  EXPECT_THAT(labels_on_a_mac_that_runs("x86_64", {.paths = {env.python}, .files_alone = true}), IsEmpty());
  EXPECT_THAT(labels_on_a_mac_that_runs("arm64"), IsEmpty());
  EXPECT_THAT(labels_on_a_mac_that_runs("arm64", {.paths = {spare}}), ElementsAre("cannot-run"));
}

}  // namespace
}  // namespace rpathfix::test
