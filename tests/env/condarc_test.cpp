#include <fmt/format.h>

#include "base/limits.h"
#include "env/fixture.h"
#include "env/settings/condarc.h"

namespace rpathfix::env {
namespace {

class CondarcTest : public CondaTest {
 protected:
  CondarcTest() { make_environment("/work/deep"); }

  Condarc read(const std::string& text) {
    mac.write(home_folder + "/.condarc", text);
    return {disk(), variables, {}};
  }
};

std::string in_utf16(std::string_view ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char c : ascii) bytes += {c, '\0'};
  return bytes;
}

TEST_F(CondarcTest, EveryFormOfYamlGivesTheSameFolders) {
  for (const std::string& text : std::vector<std::string>{
           "envs_dirs:\n- /work", "  envs_dirs:\n    - /work\n", R"({"envs_dirs": ["\/work"]})",
           "\uFEFFenvs_dirs:\r\n  - /work # é\r\n", "---\n'envs_dirs': [\n  /work,\n]\n...\n", "envs_dirs: /work\n",
           "envs_dirs: #!final\n  - >-\n    /work\n  - ~\n", "mine: &w [/work]\nenvs_dirs: *w\n",
           "other:\n  envs_dirs: [/Users]\nenvs_dirs: [/work]\n", in_utf16("envs_dirs:\r\n  - /work\r\n")}) {
    const Condarc condarc = read(text);
    EXPECT_THAT(condarc.folders("envs_dirs"), testing::ElementsAre("/work")) << text;
    EXPECT_THAT(condarc.problems(), testing::IsEmpty()) << text;
  }
}

TEST_F(CondarcTest, AFileWithNoSettingsIsNoProblem) {
  for (const char* text : {"", "# envs_dirs: [/work]\n", "envs_dirs:\n", "- /work\n", "envs_dirs: {a: /work}"}) {
    const Condarc condarc = read(text);
    EXPECT_THAT(condarc.folders("envs_dirs"), testing::IsEmpty()) << text;
    EXPECT_THAT(condarc.problems(), testing::IsEmpty()) << text;
  }
}

TEST_F(CondarcTest, AFileThatCannotBeReadIsNamedAndTheOthersCount) {
  mac.write(home_folder + "/.mambarc", "envs_dirs: [/work]");
  std::string anchors;
  for (std::size_t i = 0; i <= limits::yaml_anchors; ++i) anchors += fmt::format("- &a{} x\n", i);
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"envs_dirs:\n\t- /work\n", "is not valid YAML (line 2: "},
           {"# Jos\xE9\nenvs_dirs: [/work]\n", "is not UTF-8 text (byte "},
           {std::string(limits::condarc_bytes, '['), "nests more than 64 levels deep"},
           {anchors, "has more than 1024 anchors"},
           {std::string(limits::condarc_bytes + 1, '#'), "is larger than 1 MiB"}}) {
    const Condarc condarc = read(text);
    EXPECT_THAT(condarc.problems(), testing::ElementsAre(testing::StartsWith("/Users/a/.condarc " + cause)));
    EXPECT_THAT(condarc.folders("envs_dirs"), testing::ElementsAre("/work"));
  }
}

}  // namespace

}  // namespace rpathfix::env
