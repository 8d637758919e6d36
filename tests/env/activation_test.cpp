#include "env/settings/activation.h"

#include "env/fixture.h"

namespace rpathfix::env {
namespace {

class ActivationTest : public CondaTest {
 protected:
  std::vector<Setting> settings() { return activation_settings(environment(), variables); }

  /// The value of X once a script has been sourced.
  std::string x_after(std::string_view script) {
    mac.write(base + "/etc/conda/activate.d/a.sh", script);
    const Variables after = activated(variables, settings());
    return after.contains("X") ? after.at("X") : "(unset)";
  }
};

TEST_F(ActivationTest, StateOverridesPackagesAndScriptsOverrideBoth) {
  mac.write(base + "/etc/conda/env_vars.d/a.json", R"({"A": "a", "B": "a", "C": "a", "D": "a", "PATH": "a"})");
  mac.write(base + "/etc/conda/env_vars.d/b.json", R"({"A": "b", "B": "b"})");
  mac.write(base + "/etc/conda/env_vars.d/c.json", "{");
  mac.write(base + "/conda-meta/state", R"({"env_vars": {"B": "state", "C": "state", "D": "***unset***"}})");
  mac.write(base + "/etc/conda/activate.d/a.sh", "export C=$C+script");
  EXPECT_EQ(activated({}, settings()), (Variables{{"A", "b"}, {"B", "state"}, {"C", "state+script"}}));
}

TEST_F(ActivationTest, ExpandsAsAShellWould) {
  variables["CONDA_PREFIX"] = "/another";
  EXPECT_EQ(x_after("export X=\"${CONDA_PREFIX}/lib\" # why"), base + "/lib");
  EXPECT_EQ(x_after("export X=~/lib:$X"), "/Users/a/lib:");
  EXPECT_EQ(x_after("export X=/lib${X:+:$X}"), "/lib");
  EXPECT_EQ(x_after("export X=/a; export X=\"/b${X:+:$X}\""), "/b:/a");
  EXPECT_EQ(x_after("D='/a $b'\nX=${Y:-$D}\nexport X"), "/a $b");
  EXPECT_EQ(x_after("declare -x \\\n X=/a\\ b 2>/dev/null"), "/a b");
  EXPECT_EQ(x_after("f() {\n return\n}\nif true; then :; fi\nexport X=/a"), "/a");
}

TEST_F(ActivationTest, AppliesNothingThatMayNotHappen) {
  for (const char* script :
       {"# export X=/a", "X=/a", "X=/a program", "echo 'export X=/a'", "cat <<END\nexport X=/a\nEND", "export X=$(pwd)",
        "export X=`pwd`", "export X=$UNKNOWN/lib", "if [ -d /a ]; then\n export X=/a\nfi", "test -d /a && export X=/a",
        "case $1 in\n a) :;;\n b) export X=/a;;\nesac", "f() {\n export X=/a\n}", "(export X=/a)",
        "[ -d /a ] || return\nexport X=/a", "export X=/a\nunset X", "D=/a\ntrue && D=/b\nexport X=$D",
        "D=/a\ntrue && unset D\nexport X=${D:-/b}"}) {
    EXPECT_EQ(x_after(script), "(unset)") << script;
  }
}

TEST_F(ActivationTest, AValueCannotGrowWithoutBound) {
  std::string script = "export X=/lib\n";
  for (int i = 0; i < 100; ++i) script += "export X=$X$X\n";
  EXPECT_LE(x_after(script).size(), 32768U);
  EXPECT_EQ(x_after("export X=" + std::string(100'000, '(')), "(unset)");
}

TEST_F(ActivationTest, AVenvHasItsOwnScript) {
  mac.write("/v/pyvenv.cfg", "");
  mac.write("/v/bin/activate", "VIRTUAL_ENV=/old\nexport VIRTUAL_ENV\nexport X=$VIRTUAL_ENV/lib\n");
  EXPECT_EQ(activated({}, activation_settings(environment("/v"), {})), (Variables{{"X", "/v/lib"}}));
}

TEST_F(ActivationTest, FindsTheLineOfAProfile) {
  variables["X"] = "/opt/old:";
  mac.write(home_folder + "/.zshrc", "export Y=1\n\nexport X=/opt/old:$X\n");
  mac.write(home_folder + "/.config/fish/config.fish", "set -gx X /opt/fish\n");
  const std::vector<Setting> found = profile_settings(disk(), variables, "X");
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].value, "/opt/old:");
  EXPECT_EQ(found[1].value, "/opt/fish");
  EXPECT_EQ(found[0].line, 3U);
}

}  // namespace
}  // namespace rpathfix::env
