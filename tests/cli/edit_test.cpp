#include "command.h"
#include "support/judge.h"

namespace rpathfix::test {
namespace {

using EditCommand = WithCommand;

TEST_F(EditCommand, GivesThePathsThatInstallNameToolGives) {
  const std::string bytes = link_dylib({.id = "old", .needs = {{"/x/libz.dylib"}}, .rpaths = {"/a", "/b"}});
  const Words flags = {"-add_rpath", "fix",           "-delete_rpath",     "/a",  "-rpath",   "/b", "/c",
                       "-change",    "/x/libz.dylib", "@rpath/libz.dylib", "-id", "--strange"};
  Words ours = {"edit", mac.write("/ours", bytes)};
  Words theirs = {cctools("install_name_tool"), mac.at(mac.write("/theirs", bytes)).string()};
  ours.insert(ours.end(), flags.begin(), flags.end());
  theirs.insert(theirs.end(), flags.begin(), flags.end());
  const Ran ran = rpathfix(ours);
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(ran.out + ran.err, "");
  output_of(theirs);

  const auto paths = [&](const char* file) {
    const std::string text = output_of({"llvm-objdump", "--macho", "--dylibs-used", "--rpaths", mac.at(file).string()});
    return text.substr(text.find('\n'));
  };
  EXPECT_EQ(paths("/ours"), paths("/theirs"));
  EXPECT_THAT(paths("/ours"), HasSubstr("--strange"));
  EXPECT_TRUE(signature_is_valid(mac.read("/ours")));
}

TEST_F(EditCommand, APathInBracketsStaysAsItIs) {
  const std::string file = mac.write("/[tool]", link_program({.rpaths = {"[a,b]", "[]"}}));
  const Ran ran = rpathfix({"edit", "-rpath", "[a,b]", "[c]", "-rpath", "[]", "[d,]", "-add_rpath", "[[ee]]", file});
  EXPECT_EQ(ran.out + ran.err, "");
  EXPECT_THAT(output_of({"llvm-objdump", "--macho", "--rpaths", mac.at(file).string()}),
              testing::EndsWith("\n[c]\n[d,]\n[[ee]]\n"));
}

TEST_F(EditCommand, ALazyLibraryIsShownAndChanged) {
  std::string bytes = link_program({.arch = "x86_64", .needs = {{"/usr/lib/libSystem.B.dylib"}, {"/x/libz.dylib"}}});
  bytes.at(bytes.find("/x/libz.dylib") - 24) = 0x20;  // LC_LAZY_LOAD_DYLIB
  const Ran ran = rpathfix({"edit", "-change", "/x/libz.dylib", "/y/libz.dylib", mac.write("/tool", bytes)});
  EXPECT_EQ(ran.out + ran.err, "");
  const std::string line = "/y/libz.dylib (compatibility version 1.0.0, current version 1.0.0";
  EXPECT_THAT(output_of({cctools("otool"), "-L", mac.at("/tool").string()}), HasSubstr(line));
  EXPECT_THAT(rpathfix({"show", "/tool"}).out, HasSubstr(line + ", lazy)"));
}

TEST_F(EditCommand, SignsOnlyWhenAsked) {
  std::string bytes = link_dylib({.id = "/stale"});
  bytes.replace(bytes.find("/stale"), 6, "/fresh");
  const std::string file = mac.write("/lib.dylib", bytes);
  EXPECT_EQ(rpathfix({"edit", file}).status, 2);
  EXPECT_FALSE(signature_is_valid(mac.read(file)));
  EXPECT_EQ(json({"edit", "--sign", file}).at_pointer("/files/0/changed"), true);
  EXPECT_TRUE(signature_is_valid(mac.read(file)));
  EXPECT_EQ(json({"edit", "--sign", file}).at_pointer("/files/0/changed"), false);
}

TEST_F(EditCommand, WarnsOfAChangeThatMatchesNothing) {
  const Ran ran = rpathfix({"edit", "-change", "/mistyped", "/new", SmallMac::libfoo});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.err, HasSubstr("warning: " + SmallMac::libfoo + ": it does not link /mistyped"));
}

TEST_F(EditCommand, ARefusalNamesItsCauseAndChangesNothing) {
  const auto before = mac.snapshot();
  const std::vector<std::pair<Words, std::string>> mistakes = {
      {{"edit", SmallMac::libfoo, "-change", "/old"}, "-change needs OLD NEW"},
      {{"edit", "-add-rpath", "/a", SmallMac::libfoo}, "no option -add-rpath"},
      {{"edit", "-add_rpath", SmallMac::libfoo}, "needs a FILE"},
      {{"edit", "-add_rpath", std::string(100'000, 'x'), SmallMac::libfoo}, "-headerpad_max_install_names"},
      {{"check", "-add_rpath", "/a", SmallMac::libfoo}, "no option -add_rpath"},
  };
  for (const auto& [words, complaint] : mistakes) {
    const Ran ran = rpathfix(words);
    EXPECT_EQ(ran.status, 2) << complaint;
    EXPECT_THAT(ran.err, HasSubstr(complaint));
  }
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(EditCommand, EditsAllOfItsFilesOrNone) {
  mac.write("/a", link_dylib({.id = "a", .rpaths = {"/old"}}));
  mac.write("/b", link_dylib({.id = "b"}));
  mac.symlink("/alias", "a");
  const auto before = mac.snapshot();
  EXPECT_EQ(rpathfix({"edit", "-delete_rpath", "/old", "/a", "/b"}).status, 2);
  EXPECT_EQ(rpathfix({"edit", "-id", "same", "/a", "/b"}).status, 2);
  EXPECT_THAT(rpathfix({"edit", "--dry-run", "-add_rpath", "/new", "/a", "/b"}).out, HasSubstr("/b would be changed"));
  EXPECT_EQ(mac.snapshot(), before);

  const boost::json::value result = json({"edit", "-add_rpath", "/new", "/alias", "/b", "/a"});
  EXPECT_EQ(result.at_pointer("/files/0/path"), "/a");
  EXPECT_EQ(result.at("files").as_array().size(), 2U);
  for (const char* file : {"/a", "/b"}) EXPECT_THAT(rpathfix({"show", file}).out, HasSubstr("/new"));
}

TEST_F(EditCommand, ThePrintedOnesCureEveryFileWhenAShellRunsThem) {
  const std::string folder = "/Applications/K's $tools.app";
  for (const char* name : {"/a.so", "/b c.so"})
    mac.write(folder + name, with_zero_fill_section(link_bundle({.flat = {"_thing"}})));
  const auto run_printed_cures = [&](const std::string& option) {
    const boost::json::value report = json({"check", folder});
    for (const boost::json::value& finding : report.at("findings").as_array()) {
      const std::string command = finding.at_pointer("/cures/0/commands/0").as_string().c_str();
      if (command.find(option) == std::string::npos) continue;
      output_of({"sh", "-c", R"(rpathfix() { "$0" "$@"; }; )" + command, RPATHFIX_COMMAND});
    }
  };
  EXPECT_EQ(rpathfix({"check", folder}).status, 1);
  run_printed_cures("--sign");
  EXPECT_THAT(rpathfix({"check", folder}).out, HasSubstr("warning[refused-file]"));
  run_printed_cures("--clear-zero-fill");
  const Ran ran = rpathfix({"check", "--fail-on", "warning", folder});
  EXPECT_EQ(ran.status, 0) << ran.out;
}

}  // namespace
}  // namespace rpathfix::test
