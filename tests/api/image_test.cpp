#include <sys/stat.h>

#include "handles.h"
#include "support/real_env.h"
#include "support/run.h"

namespace rpathfix::test {
namespace {

using ImageHandle = WithSmallMac;

TEST_F(ImageHandle, ShowsADylibsLoadCommandsInFileOrder) {
  mac.write("/app/libx.1.dylib", link_dylib({.id = "@rpath/libx.1.dylib",
                                             .needs = {{.load_path = "/a/liba.dylib", .compatibility_version = "3.1"},
                                                       {.load_path = "@rpath/libw.dylib", .kind = Need::Kind::weak}},
                                             .rpaths = {"/b", "/a", "/b"},
                                             .minos = "12.3",
                                             .sdk = "14.0",
                                             .version = "2.5"}));
  const Image image = inspector().image(mac.symlink("/app/libx.dylib", "libx.1.dylib"));
  EXPECT_EQ(image.path(), "/app/libx.1.dylib");
  EXPECT_EQ(image.damage(), "");
  ASSERT_EQ(image.slices().size(), 1U);

  const Slice& slice = image.slices().front();
  EXPECT_EQ(slice.arch(), "arm64");
  EXPECT_EQ(slice.file_type(), "dylib");
  EXPECT_EQ(slice.platform(), "macos");
  EXPECT_EQ(slice.minos(), "12.3");
  EXPECT_EQ(slice.sdk(), "14.0");
  EXPECT_EQ(slice.uuid().size(), 36U);
  EXPECT_EQ(slice.install_name(), "@rpath/libx.1.dylib");
  EXPECT_EQ(slice.current_version(), "2.5.0");
  EXPECT_THAT(slice.rpaths(), testing::ElementsAre("/b", "/a", "/b"));
  ASSERT_EQ(slice.dependencies().size(), 3U);
  EXPECT_EQ(slice.dependencies()[0].load_path(), "/a/liba.dylib");
  EXPECT_EQ(slice.dependencies()[0].compatibility_version(), "3.1.0");
  EXPECT_FALSE(slice.dependencies()[0].weak());
  EXPECT_TRUE(slice.dependencies()[1].weak());
}

TEST_F(ImageHandle, HasASliceForEachArchitecture) {
  const Image image =
      inspector().image(mac.write("/app/both", fat({link_program({.arch = "x86_64"}), link_program()})));
  ASSERT_EQ(image.slices().size(), 2U);
  EXPECT_EQ(image.slices()[0].arch(), "x86_64");
  EXPECT_EQ(image.slices()[1].arch(), "arm64");
  EXPECT_EQ(image.slices()[1].file_type(), "execute");
  EXPECT_EQ(image.slices()[1].current_version(), "");
}

TEST_F(ImageHandle, ADamagedFileIsAResultWithNoSlices) {
  const Image cut = inspector().image(mac.write("/app/cut", link_bundle().substr(0, 4000)));
  EXPECT_NE(cut.damage(), "");
  EXPECT_TRUE(cut.slices().empty());
  const Image elf = inspector().image(mac.write("/app/elf", "\177ELF" + std::string(100, '\1')));
  EXPECT_THAT(elf.damage(), testing::HasSubstr("Linux"));
}

TEST_F(ImageHandle, WhatIsNotAFileIsAnError) {
  mac.symlink("/app/dangling", "gone");
  ASSERT_EQ(::mkfifo(mac.at("/app/pipe").c_str(), 0600), 0);
  EXPECT_EQ(code_thrown_by([&] { inspector().image("/app/absent"); }), "not-found");
  EXPECT_EQ(code_thrown_by([&] { inspector().image("/app/dangling"); }), "not-found");
  EXPECT_EQ(code_thrown_by([&] { inspector().image("/app"); }), "bad-option");
  EXPECT_EQ(code_thrown_by([&] { inspector().image("/app/pipe"); }), "bad-option");
}

TEST_F(ImageHandle, TellsADamagedFileFromOneThatIsNotMachO) {
  EXPECT_EQ(inspector().show(mac.write("/script", "#!/bin/sh\n")).format(), "text");
  const Image cut = inspector().show(mac.write("/cut", link_program().substr(0, 5000)));
  EXPECT_EQ(cut.format(), "mach-o");
  EXPECT_NE(cut.damage(), "");
}

TEST_F(ImageHandle, ShowsTheSignatureAndWhereEachSymbolComesFrom) {
  std::string bytes =
      link_dylib({.id = "/stale", .needs = {{"/liba.dylib", {"_a"}}}, .exports = {"__Z1fv"}, .chained_fixups = true});
  const auto slice_of = [&](const std::string& file) {
    return inspector().show(mac.write("/file", file), {.symbols = true}).slices().at(0);
  };
  const Slice slice = slice_of(bytes);
  EXPECT_EQ(slice.signature(), "valid");
  EXPECT_EQ(slice.imports().at(0).library(), "/liba.dylib");
  EXPECT_EQ(slice.exports().at(0).demangled(), "f()");
  EXPECT_EQ(slice_of(bytes.replace(bytes.find("/stale"), 6, "/fresh")).signature(), "invalid");
  EXPECT_EQ(slice_of(link_program({.arch = "x86_64"})).signature(), "none");
}

TEST(RealImages, AreShownAsLlvmShowsThem) {
  const std::optional<std::string> sysroot = real_sysroot("python");
  if (!sysroot) GTEST_SKIP();
  const auto names_of = [](const auto& items) {
    std::string names;
    for (const auto& item : items) names += item.name() + "\n";
    return names;
  };
  const Inspector inspector({.sysroot = *sysroot});
  const std::vector<std::string> images = real_images(*sysroot);
  for (std::size_t i = 0; i < images.size(); i += 10) {
    const std::string& path = images[i];
    const Slice slice = inspector.show(path, {.symbols = true}).slices().at(0);
    const std::string file = *sysroot + path;
    EXPECT_EQ(names_of(slice.imports()), output_of({"llvm-nm", "-guj", file})) << path;
    EXPECT_EQ(names_of(slice.exports()), output_of({"llvm-nm", "-gUj", "--add-dyldinfo", file})) << path;
    EXPECT_EQ(names_of(slice.load_commands()),
              output_of({"sh", "-c", R"(llvm-otool -l "$0" | sed -n 's/^ *cmd //p')", file}))
        << path;
  }
}

}  // namespace
}  // namespace rpathfix::test
