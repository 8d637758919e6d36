
#include "command.h"

namespace rpathfix::test {
namespace {

using Terminal = WithCommand;

TEST_F(Terminal, HasColourUnlessItOrTheUserDeclines) {
  const Words tree = {"tree", mac.add_tool()};
  const Words check = {"check", "-p", base};
  for (const Words& words : {tree, check}) {
    variables = {"TERM=xterm", "NO_COLOR="};
    EXPECT_THAT(on_terminal(words).out, HasSubstr("\x1b[1;31m"));
    EXPECT_THAT(rpathfix(words).out, Not(HasSubstr("\x1b")));
    variables = {"TERM=xterm", "NO_COLOR=1"};
    EXPECT_THAT(on_terminal(words).out, Not(HasSubstr("\x1b[0m")));
    variables = {"TERM=dumb"};
    EXPECT_THAT(on_terminal(words).out, Not(HasSubstr("\x1b")));
  }
}

TEST_F(Terminal, JsonHasNoColour) {
  mac.add_tool();
  EXPECT_THAT(on_terminal({"-p", base, "--format", "json"}).out, Not(HasSubstr("\x1b[0m")));
}

TEST_F(Terminal, NoCommandPassesOnANamesControlCharacters) {
  const std::string odd = "\x1b[2J\a\r\xc2\x9b";
  const std::string env = mac.add_environment("e" + odd);
  mac.write(env + "/lib/libfoo.1.dylib", mac.read(SmallMac::libfoo));
  const std::string tool = mac.hard_link(env + "/bin/t" + odd, mac.add_tool({"/r" + odd}));
  const std::string error = json({"tree", tool}).at("dyld_message").as_string().c_str();
  for (const Words& words : std::vector<Words>{{"envs"},
                                               {"tree", tool, "-v"},
                                               {"tree", tool, "--format", "dot"},
                                               {"check", "-p", env},
                                               {"hook", "--strict", "-p", env, tool},
                                               {"edit", tool, "-change", odd, "/new"},
                                               {"fix", "-p", env, "--yes"},
                                               {"undo", "-p", env, "--list"},
                                               {"undo", "-p", env},
                                               {"rules", odd},
                                               {"--" + odd},
                                               {odd}}) {
    const Ran ran = rpathfix(words);
    EXPECT_THAT(ran.out + ran.err, HasSubstr("x1b[2J")) << testing::PrintToString(words);
    EXPECT_EQ((ran.out + ran.err).find_first_of("\x1b\a\r\x9b"), std::string::npos) << testing::PrintToString(words);
  }
  EXPECT_EQ(rpathfix({"explain"}, error).out.find_first_of("\x1b\a\r\x9b"), std::string::npos);
}

TEST_F(Terminal, ANameCannotEndItsStringInDot) {
  const std::string file = mac.write(R"(/a"]; evil [x="&lt;\)", link_program(), 0755);
  EXPECT_THAT(rpathfix({"tree", file, "--format", "dot"}).out, HasSubstr(R"([label="a\"]; evil [x=\"&amp;lt;\\", )"));
}

TEST_F(Terminal, ALoadPathThatIsNotUtf8StaysText) {
  std::string bytes = link_bundle({.arch = "x86_64", .needs = {{"/opt/cafX.dylib"}}});
  bytes.replace(bytes.find("cafX"), 4, "caf\xe9");
  const std::string file = mac.write("/app/m.so", bytes);
  EXPECT_THAT(rpathfix({"tree", file}).out, HasSubstr("/opt/caf\\xe9.dylib"));
  EXPECT_EQ(json({"tree", file}).at_pointer("/failures/0/library"), "/opt/caf\uFFFD.dylib");
}

TEST_F(Terminal, AFileWhoseNameIsNotUtf8IsRepairedAndRestored) {
  const std::string file = base + "/bin/caf\xe9";
  if (is_as_on_a_mac()) GTEST_SKIP() << "APFS takes only UTF-8 names";
  std::filesystem::rename(mac.at(mac.add_tool()), mac.at(file));
  const auto before = mac.snapshot();
  EXPECT_THAT(rpathfix({"check", file}).out, HasSubstr("caf\\xe9"));
  EXPECT_EQ(json({"fix", file, "--yes"}).at_pointer("/changes/0/path"), "/Users/a/miniforge3/bin/caf\uFFFD");
  EXPECT_EQ(rpathfix({"tree", file}).status, 0);
  EXPECT_EQ(rpathfix({"undo", "-p", base}).status, 0);
  EXPECT_EQ(mac.snapshot(), before);
}

}  // namespace
}  // namespace rpathfix::test
