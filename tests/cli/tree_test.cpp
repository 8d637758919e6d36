#include "command.h"

namespace rpathfix::test {
namespace {

class Tree : public WithCommand {
 protected:
  Tree() { mac.write(base + "/lib/libbar.dylib", link_dylib({.id = "@rpath/libbar.dylib", .needs = {{foo}}})); }
  const std::string foo = "@rpath/libfoo.1.dylib";
};

TEST_F(Tree, SaysHowEachLibraryIsFoundAndFoldsRepeats) {
  const Need weak = {.load_path = "/opt/libweak.dylib", .kind = Need::Kind::weak};
  const Ran ran = rpathfix({"tree", mac.module("m", {.needs = {{"@rpath/libbar.dylib"}, weak}})});
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(ran.out, R"(environment  /Users/a/miniforge3

bin/python3.9  [the host]
lib/python3.9/site-packages/m.so  [dlopen]
├── @rpath/libbar.dylib => lib/libbar.dylib  [rpath @loader_path/../lib of python3.9]
│   └── @rpath/libfoo.1.dylib => lib/libfoo.1.dylib  [rpath @loader_path/../lib of python3.9]
└── /opt/libweak.dylib  [weak: not loaded, which is allowed]

An rpath is a folder that a file tells macOS to search for each library named
@rpath/NAME. @loader_path is the folder of that file.

It loads on macOS 14.0 (arm64).
)");
  EXPECT_THAT(rpathfix({"tree", mac.module("twice", {.needs = {{"@rpath/libbar.dylib"}, {foo}}})}).out,
              HasSubstr("│   └── @rpath/libfoo.1.dylib => lib/libfoo.1.dylib  [already loaded]\n"));
}

TEST_F(Tree, ListsEachPlaceOnceUnderAFailure) {
  const Ran ran = rpathfix({"tree", mac.add_tool({"/a", "/b", "/a"})});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, HasSubstr(R"(bin/tool
└── @rpath/libfoo.1.dylib  not loaded
      tried /a/libfoo.1.dylib: no such file  [rpath /a]
      tried /b/libfoo.1.dylib: no such file  [rpath /b]
)"));
  EXPECT_EQ(ran.out.find("tried /a/"), ran.out.rfind("tried /a/"));
  EXPECT_THAT(ran.out, HasSubstr("It does not load on macOS 14.0 (arm64)."));
}

TEST_F(Tree, SaysWhenThereIsNoRpathAndWhenAVariableAskedForTheLibrary) {
  const std::string text = rpathfix({"tree", mac.add_tool(), "--env", "DYLD_INSERT_LIBRARIES=/gone.dylib"}).out;
  EXPECT_THAT(text, HasSubstr("@rpath/libfoo.1.dylib  not loaded\n      there is no rpath to look in\n"));
  EXPECT_THAT(text, HasSubstr("/gone.dylib  not loaded  [DYLD_INSERT_LIBRARIES]\n"));
}

TEST_F(Tree, ShowsAFileThatWasPassedOverOnTheWayToSuccess) {
  mac.write("/intel/libfoo.1.dylib", link_dylib({.id = foo, .arch = "x86_64"}));
  const Ran ran = rpathfix({"tree", mac.add_tool({"/absent", "/intel", base + "/lib"})});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, HasSubstr("tried /intel/libfoo.1.dylib: mach-o file, but is an incompatible architecture"));
  EXPECT_THAT(ran.out, Not(HasSubstr("/absent")));
}

TEST_F(Tree, ShowsABrokenLinkAsOneAndNamesTheCheckThatExplainsIt) {
  mac.symlink(SmallMac::libfoo, "libfoo.1.2.dylib");
  const std::string module = mac.module("m", {.needs = {{foo}}, .rpaths = {"@loader_path/../.."}});
  const std::string text = rpathfix({"tree", module}).out;
  EXPECT_THAT(
      text,
      HasSubstr(
          "tried lib/libfoo.1.dylib: broken link to libfoo.1.2.dylib  [rpath @loader_path/../..]\n      tried /usr"));
  EXPECT_THAT(text, testing::EndsWith("For the cause: rpathfix check --sysroot " + mac.root() +
                                      " --macos 14.0 --env HOME=/Users/a " + module + "\n"));
  EXPECT_THAT(rpathfix({"tree", module, "-v"}).out, HasSubstr("site-packages/../../libfoo.1.dylib"));
}

TEST_F(Tree, DoesNotCallAScriptBroken) {
  const Ran ran = rpathfix({"tree", mac.write(base + "/bin/jupyter", "#!/usr/bin/env python\n", 0755)});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("is a script"));
}

TEST_F(Tree, HidesSystemLibrariesUnlessVerbose) {
  for (const char* format : {"text", "dot"}) {
    EXPECT_THAT(rpathfix({"tree", SmallMac::python, "--format", format}).out, Not(HasSubstr("libSystem")));
    EXPECT_THAT(rpathfix({"tree", SmallMac::python, "--format", format, "-v"}).out, HasSubstr("libSystem"));
  }
}

TEST_F(Tree, OpensANameInsteadOfAFile) {
  const Ran ran =
      rpathfix({"--dlopen", "libfoo.1.dylib", "tree", "-p", base, "--env", "DYLD_LIBRARY_PATH=" + base + "/lib"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, HasSubstr("dlopen libfoo.1.dylib => lib/libfoo.1.dylib  [DYLD_LIBRARY_PATH]"));
}

TEST_F(Tree, DrawsAGraph) {
  const std::string module = mac.module("m", {.needs = {{foo}, {"/gone.dylib"}}});
  EXPECT_EQ(rpathfix({"tree", module, "--format", "dot"}).out, R"(digraph libraries {
  rankdir=LR;
  node [shape=box];
  n0 [label="python3.9", tooltip="/Users/a/miniforge3/bin/python3.9"];
  n1 [label="m.so", tooltip="/Users/a/miniforge3/lib/python3.9/site-packages/m.so"];
  n0 -> n1 [label=dlopen];
  n2 [label="libfoo.1.dylib", tooltip="/Users/a/miniforge3/lib/libfoo.1.dylib"];
  n1 -> n2;
  n3 [label="/gone.dylib", tooltip="/gone.dylib", color=red, style=dashed];
  n1 -> n3 [color=red];
}
)");
}

}  // namespace
}  // namespace rpathfix::test
