#include <map>
#include <random>

#include <gmock/gmock.h>

#include "base/escape.h"
#include "base/secrets.h"
#include "rpathfix/error.h"

namespace rpathfix {
namespace {

const std::map<std::string, std::string> with_secrets = {
    {"https://ann:SECRET@pkgs.example/team", "https://***@pkgs.example/team"},
    {"https://SECRET@pkgs.example/team", "https://***@pkgs.example/team"},
    {"https://ann:SEC/RET@pkgs.example/team", "https://***@pkgs.example/team"},
    {"https://ann@corp.example:SEC@RET@pkgs.example/team", "https://***@pkgs.example/team"},
    {"http://ann:SECRET@nas/team", "http://***@nas/team"},
    {"ann:SECRET@pkgs.example/team", "***@pkgs.example/team"},
    {"ann:SECRET@10.0.0.1:8080/team", "***@10.0.0.1:8080/team"},
    {"-c ann:SECRET@nas/team", "-c ***@nas/team"},
    {"-cann:SECRET@pkgs.example/team", "***@pkgs.example/team"},
    {"https://pkgs.example/token/SECRET/team", "https://pkgs.example/token/***/team"},
    {"pkgs.example/t/SECRET/team", "pkgs.example/t/***/team"},
    {"t/SECRET/team::quill", "t/***/team::quill"},
    {"'https://ann:SECRET@pkgs.example/team::quill >=1'", "'https://***@pkgs.example/team::quill >=1'"},
    {"['https://a:SECRET@x.example','https://b:SECRET@y.example']",
     "['https://***@x.example','https://***@y.example']"},
    {"`conda install https://pkgs.example/a.conda?sig=SECRET`,", "`conda install https://pkgs.example/a.conda?***`,"},
    {"git+https://ann:SECRET@git.example/a.git@v1.x", "git+https://***@git.example/a.git@v1.x"},
    {"/c/pkgs/https/pkgs.example/token/SECRET/osx-64", "/c/pkgs/https/pkgs.example/token/***/osx-64"},
    {"--env GITHUB_TOKEN=SECRET", "--env GITHUB_TOKEN=***"},
    {"> Authorization: Basic U0VDUkVU", "> Authorization: Basic ***"},
};

TEST(Secrets, AreHiddenInEverySpelling) {
  for (const auto& [text, shown] : with_secrets) {
    EXPECT_EQ(hide_secrets("a\n" + text + "  b"), "a\n" + shown + "  b");
    EXPECT_EQ(hide_secrets(shown), shown);
  }
}

TEST(Secrets, PassNoWayOut) {
  const std::string text = "see https://ann:SECRET@pkgs.example/team";
  EXPECT_THAT((std::vector<std::string>{escape::for_terminal(text), escape::for_json(text), Error("io", text).what()}),
              testing::Each("see https://***@pkgs.example/team"));
}

TEST(Secrets, LeavePathsSpecsAndSymbolsAlone) {
  for (const char* text : {"/Users/t/conda/token/a.dylib",
                           "/opt/homebrew/opt/icu4c@74/lib:/opt/homebrew/opt/python@3.9/lib",
                           "tried:@rpath/t/a.dylib",
                           "missing-library:*/python@3.9/*",
                           "file:///Users/t/channel",
                           "tokenizers=0.13",
                           "lib/python3.9/site-packages/spacy/token/a.so",
                           "ruamel.yaml/token/a.so",
                           "numpy.libs/t/a.dylib",
                           "token/a.so",
                           "Token::operator=(Token const&)",
                           "std::operator/(a)::b",
                           "git+ssh://git@git.example/a.git@main",
                           "git+https://${USER}:${PASSWORD}@git.example/a",
                           "https://pkgs.example:8443/@scope/a",
                           "conda-forge/osx-64::a",
                           "ann@mac.local",
                           "Basic usage",
                           "/a/Visual Basic Tools/x",
                           "/a/Intro Basic Python",
                           "/Users/a/my.app/t/x"}) {
    EXPECT_EQ(hide_secrets(text), text);
  }
}

TEST(Secrets, NoPathWithoutASpaceIsEverChanged) {
  const std::vector<std::string> pieces = {"t",         "token", "/", "/", ":",       "@",
                                           "a.example", "::",    "=", "?", "API_KEY", "'"};
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp,cert-msc32-c): seeded
  for (int round = 0; round < 5000; ++round) {
    std::string path = round % 2 == 0 ? "/" : "@rpath/";
    for (int i = 0; i < 12; ++i) path += pieces[random() % pieces.size()];
    if (path.find("://") == std::string::npos) ASSERT_EQ(hide_secrets(path), path);
  }
}

}  // namespace
}  // namespace rpathfix
