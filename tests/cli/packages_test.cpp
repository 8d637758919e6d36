// `fix --packages` and `preview`, with a script for the client. client_faults_test.cpp and
// tests/package/cures_test.py have the real ones.

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "cli/command.h"

namespace rpathfix::test {
namespace {

/// An environment on this machine's own disk, whose tool lost libfoo to a removal. The cache still holds it.
class FixPackages : public WithCommand {
 protected:
  FixPackages() {
    mac.add_tool({"@loader_path/../lib"});
    mac.write(cached + "/lib/libfoo.1.dylib", mac.read(SmallMac::libfoo));
    mac.write(cached + "/info/index.json",
              R"({"name": "libfoo", "version": "1.0", "build": "0", "subdir": "osx-arm64"})");
    mac.write(cached + "/info/paths.json", R"({"paths": [{"_path": "lib/libfoo.1.dylib"}], "paths_version": 1})");
    mac.remove(SmallMac::libfoo);
    mac.remove(base + "/conda-meta/libfoo-1.0-0.json");
    mac.write(base + "/conda-meta/history",
              "==> 1 <==\n# cmd: conda create tool\n+c/osx-arm64::libfoo-1.0-0\n+c/osx-arm64::tool-1.0-0\n# update "
              "specs: ['tool']\n"
              "==> 2 <==\n# cmd: conda remove --force libfoo\n-c/osx-arm64::libfoo-1.0-0\n");
    mac.write("/calls", "");
    client_plans(R"("LINK": [{"name": "libfoo", "version": "1.0", "build_string": "0"}])");
  }

  void client_plans(const std::string& actions) const {
    mac.write("/plan.json", R"({"success": true, "actions": {)" + actions + "}}");
    mac.write("/bin/conda",
              fmt::format(R"(#!/bin/sh
cd '{0}' && echo "$*" >>calls
case "$*" in *--dry-run*) cat plan.json ;; *--download-only*) ;; search*) echo {{}} ;; *)
  cp .{1}/lib/libfoo.1.dylib .{2}/lib && cp .{1}/info/index.json .{2}/conda-meta/libfoo-1.0-0.json ;; esac
)",
                          mac.root(), cached, base),
              0755);
  }

  Words here(const Words& words) const {
    Words all = with_only({"HOME=" + mac.at(SmallMac::home).string(), "PATH=" + mac.root() + "/bin:/usr/bin:/bin"});
    all.insert(all.end(), {RPATHFIX_COMMAND, "-p", mac.at(base), "--macos", "14.0", "--arch", "arm64"});
    all.insert(all.end(), words.begin(), words.end());
    return all;
  }
  bool is_installed() const { return std::filesystem::exists(mac.at(SmallMac::libfoo)); }

  const std::string cached = base + "/pkgs/libfoo-1.0-0";
};

TEST_F(FixPackages, PreviewsThenRunsTheClientAndSaysHowToGoBack) {
  const Ran ran = run(here({"fix", "--packages", "--yes"}));
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
  EXPECT_THAT(ran.out, testing::ContainsRegex("To go back:\n +conda remove .* libfoo"));
  EXPECT_THAT(
      mac.read("/calls"),
      testing::MatchesRegex("install .*--dry-run --json\n.*--download-only.*\n.*--no-deps libfoo=1.0=0 --yes\n"));
  EXPECT_TRUE(is_installed());
}

TEST_F(FixPackages, ADryRunOrANoChangesNothing) {
  EXPECT_THAT(run(here({"fix", "--packages", "--dry-run", "--format", "json"})).out,
              HasSubstr(R"("applied":false,"broken":false)"));
  EXPECT_EQ(run_on_terminal(here({"fix", "--packages"}), "n\nn\n").status, 1);
  EXPECT_FALSE(is_installed());
}

TEST_F(FixPackages, APlanThatRemovesWhatWasAskedForIsNotRun) {
  client_plans(R"("UNLINK": [{"name": "tool", "version": "1.0", "build_string": "0"}])");
  const Ran ran = run(here({"fix", "--packages", "--yes"}));
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, HasSubstr("it would remove tool, which you asked for"));
  EXPECT_FALSE(is_installed());
}

TEST_F(FixPackages, AnErrorThatARepairUncoversGoesToTheClient) {
  const std::string inner = base + "/lib/inner/libmiddle.dylib";
  mac.write(inner, link_dylib({.id = "@rpath/libmiddle.dylib", .needs = {{"@rpath/libfoo.1.dylib"}}}), 0755);
  mac.write(SmallMac::tool, link_program({.needs = {{"@rpath/libmiddle.dylib"}}, .rpaths = {"@loader_path/../lib"}}),
            0755);
  const Ran ran = run(here({"fix", "--packages", "--yes", "--format", "json"}));
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
  EXPECT_TRUE(is_installed());
  EXPECT_EQ(std::ranges::count(ran.out, '\n'), 1) << "one document tells of it all";
  EXPECT_THAT(ran.out, testing::AllOf(HasSubstr(R"("state":"applied")"), HasSubstr(R"("remaining":[])")));
}

TEST_F(FixPackages, APlanThatLeavesTheErrorIsNotRun) {
  client_plans("");
  EXPECT_EQ(run(here({"fix", "--packages", "--yes"})).status, 1);
  EXPECT_FALSE(is_installed());
}

TEST_F(FixPackages, NoClientIsStartedWithoutLeave) {
  EXPECT_EQ(run(here({"fix", "--yes"})).status, 1);
  EXPECT_EQ(run(here({"fix", "--packages"})).status, 2);
  EXPECT_THAT(rpathfix({"fix", "--packages", "--yes", "-p", base}).err, HasSubstr("--sysroot"));
  mac.write(base + "/conda-meta/frozen", "");
  EXPECT_THAT(run(here({"fix", "--packages", "--yes"})).err, HasSubstr("frozen"));
  EXPECT_EQ(mac.read("/calls"), "");
}

TEST_F(FixPackages, PreviewReadsAFileOrStandardInput) {
  EXPECT_THAT(run(here({"preview", mac.at("/plan.json")})).out, HasSubstr("It would cure error[missing-library]"));
  EXPECT_EQ(run(here({"preview"}), mac.read("/plan.json")).status, 0);
  EXPECT_EQ(run(here({"preview"}), "no plan").status, 2);
}

}  // namespace
}  // namespace rpathfix::test
