// Files and variables that are seldom met, where each release of dyld has a way of its own.

#include "dyld/this_mac.h"
#include "mac.h"

namespace rpathfix::test {
namespace {

using Corners = MacTest;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

std::uint32_t word_in(const std::string& bytes, std::size_t offset) {
  std::uint32_t word = 0;
  bytes.copy(reinterpret_cast<char*>(&word), sizeof word, offset);
  return word;
}

/// With one more load command, in the header's padding.
std::string with_command(std::string bytes, const std::vector<std::uint32_t>& words) {
  const std::uint32_t size = word_in(bytes, 20);
  for (std::size_t i = 0; i < words.size(); ++i) bytes = with_word(bytes, 32 + size + (4 * i), words[i]);
  return with_word(with_word(bytes, 16, word_in(bytes, 16) + 1), 20, size + words[1]);
}

std::vector<std::uint32_t> built_for(std::uint32_t platform, std::uint32_t sdk) {
  return {0x32, 24, platform, 11U << 16, sdk << 16, 0};
}

std::string intel_foo(Spec spec = {}) {
  spec.id = foo;
  spec.arch = "x86_64";
  return link_dylib(spec);
}

TEST_F(Corners, V7sTheLastCommandForMacosGivesTheSdkAndOnlyCatalystMayJoinIt) {
  EXPECT_EQ(refusal_of(with_command(intel_foo({.rpaths = {"/a", "/a"}, .sdk = "26.0"}), built_for(1, 11)), "15.4"), "");
  EXPECT_EQ(refusal_of(with_command(intel_foo(), built_for(6, 14)), "15.4"), "");
  EXPECT_EQ(refusal_of(with_command(intel_foo(), built_for(2, 14)), "15.3"), "");
  EXPECT_EQ(refusal_of(with_command(intel_foo(), built_for(2, 14)), "15.4"), "incompatible platforms: macOS - iOS");
  const std::string plain = intel_foo();
  EXPECT_THAT(refusal_of(with_word(plain, command_at(plain, 0x32) + 8, 99), "15.4"), HasSubstr("have 'future'"));
}

TEST_F(Corners, V7tACommandHasTheSizeOfItsKind) {
  const std::string bytes = with_command(intel_foo(), {0x26, 24, 0, 0, 0, 0});
  EXPECT_EQ(refusal_of(bytes, "15.3"), "");
  EXPECT_THAT(refusal_of(bytes, "15.4"), EndsWith("LC_FUNCTION_STARTS size wrong"));
}

TEST_F(Corners, V7vAStringTableIsAlignedFromSdk27) {
  const auto shifted = [](const std::string& sdk) {
    const std::string bytes = intel_foo({.sdk = sdk});
    const std::size_t offset = command_at(bytes, 0x2) + 16;
    return with_word(with_word(bytes, offset, word_in(bytes, offset) | 4U), offset + 4, 4);
  };
  EXPECT_THAT(refusal_of(shifted("27.0"), "27.0"), HasSubstr("mis-aligned LINKEDIT string pool, fileOffset=0x0000"));
  EXPECT_EQ(refusal_of(shifted("27.0"), "26.4"), "");
  EXPECT_EQ(refusal_of(shifted("26.4"), "27.0"), "");
}

TEST_F(Corners, S7ANewCatalystSdkEndsTheDefaultFallbacks) {
  dylib("/usr/local/lib/libbar.dylib", {.arch = "x86_64"});
  const std::string bytes = intel_foo({.needs = {{bar}}, .sdk = "13.3"});
  program({.arch = "x86_64", .needs = {{foo}}, .rpaths = {"/app"}});
  write("/app/libfoo.dylib", with_command(bytes, built_for(6, 16)));
  EXPECT_TRUE(launch().loads());
  write("/app/libfoo.dylib", with_command(bytes, built_for(6, 17)));
  EXPECT_FALSE(launch().loads());
}

TEST_F(Corners, S5WithNothingAtTheInstallNameTheFirstFileWinsAndLinksArePassedOver) {
  program({.needs = {{foo}}});
  symlink("/links/libfoo.dylib", dylib("/three/libfoo.dylib", {.version = "3.0"}));
  dylib("/two/libfoo.dylib", {.version = "2.0"});
  settings.variables["DYLD_VERSIONED_LIBRARY_PATH"] = "/links:/two:/three";
  EXPECT_THAT(launch().libraries(), ElementsAre("/two/libfoo.dylib"));
}

TEST_F(Corners, S8ASuffixBringsBackTheFallbacksOfDlopenOn12) {
  program();
  dylib("/usr/local/lib/libfoo_debug.dylib");
  settings.variables["DYLD_IMAGE_SUFFIX"] = "_debug";
  EXPECT_TRUE(dlopen("/gone/libfoo.dylib", "12.3").loads());
  EXPECT_FALSE(dlopen("/gone/libfoo.dylib", "13.0").loads());
}

TEST_F(Corners, S12EmbeddedVariablesByRelease) {
  dylib("/opt/libfoo.dylib");
  program({.needs = {{"/gone/libfoo.dylib"}}, .environment = {"DYLD_LIBRARY_PATH=@loader_path/none:/opt"}});
  EXPECT_THAT(starts_on({"26.0", "26.4"}), ElementsAre("26.4"));
  chmod(program({.needs = {{"/gone/libfoo.dylib"}}, .environment = {"DYLD_LIBRARY_PATH=/opt"}}), 04755);
  EXPECT_THAT(starts_on({"12.3", "12.5"}), ElementsAre("12.3"));
}

TEST_F(Corners, S13ARootPathAppliesToAbsoluteRpathsOn11) {
  program({.needs = {{foo}}, .rpaths = {"/app"}});
  dylib("/stage/app/libfoo.dylib");
  settings.variables["DYLD_ROOT_PATH"] = "/stage";
  EXPECT_THAT(starts_on({"11.0", "12.0"}), ElementsAre("11.0"));
}

TEST_F(Corners, Y7ALibraryThatOverridesTheCacheMayMissSymbolsFrom15) {
  program({.needs = {{"/usr/lib/libz.1.dylib"}}});
  dylib("/over/libz.1.dylib", {.needs = {{"@loader_path/libbar.dylib", {"_gone"}}}});
  dylib("/over/libbar.dylib");
  settings.variables["DYLD_LIBRARY_PATH"] = "/over";
  EXPECT_THAT(starts_on({"14.4", "15.0"}), ElementsAre("15.0"));
}

TEST(RunningMacos, GoesByTheKernelWhenItCallsItself1016) {
  for (const auto& [product, darwin, release] :
       std::vector<std::array<std::string, 3>>{{"10.16", "20.6.0", "11.5"},
                                               {"10.16", "22.4.0", "13.3"},
                                               {"10.16", "24.4.0", "15.4"},
                                               {"10.16", "25.0.0", "26.0"},
                                               {"10.16", "27.1.0", "27.1"},
                                               {"16.1", "25.1.0", "26.1"},
                                               {"14.6.1", "23.6.0", "14.6.1"}}) {
    EXPECT_EQ(dyld::macos_from(product, darwin).value_or(Version()).str(), release);
  }
}

}  // namespace
}  // namespace rpathfix::test
