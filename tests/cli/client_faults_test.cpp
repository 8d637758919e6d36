// `fix --packages` with the real micromamba, which fails, or kills us, at each of its calls in turn.

#include <array>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <random>
#include <sstream>
#include <thread>

#include <fmt/format.h>
#include <boost/json/parse.hpp>
#include <boost/json/value_to.hpp>

#include "cli/lab.h"

namespace rpathfix::test {
namespace {

using testing::AnyOf;
using testing::Each;
using testing::ElementsAre;

/// Breaks an environment, and returns the package that the cure changes.
using Story = std::string (*)(Lab&);

void publish_ink(Lab& lab) {
  for (const std::string number : {"1", "2"}) {
    const std::string leaf = "libquill." + number + ".dylib";
    lab.publish({{"lib/" + leaf, Lab::library(leaf)}}, {.name = "libquill", .version = number + ".0"});
  }
  lab.publish({{"bin/ink", Lab::program({"libquill.1.dylib"})}}, {.name = "ink", .depends = {"libquill >=1,<2"}});
}

std::string another_version(Lab& lab) {
  publish_ink(lab);
  lab.client("create", {"ink"});
  lab.client("install", {"--no-deps", "libquill=2.0"});
  return "libquill";
}

/// The cache has the only copy of libgood, and another environment links to it.
std::string damage_in_the_cache(Lab& lab) {
  lab.publish({{"bin/bad", Lab::program()}, {"lib/libgood.dylib", Lab::library("libgood.dylib")}}, {.name = "tools"});
  lab.client("create", {"tools"});
  lab.client("create", {"--always-softlink", "tools"}, "/root/envs/linked");
  std::filesystem::resize_file(lab.at(Lab::prefix + "/bin/bad"), 300);
  for (const std::string& archive : lab.cached(".tar.bz2")) lab.remove(archive);
  return "tools";
}

std::string python_cut_off(Lab& lab) {
  lab.publish({{"bin/python3.11", Lab::program()}, {"bin/python", "python3.11", Member::Type::link}},
              {.name = "python", .version = "3.11.0"});
  lab.publish({{"lib/python3.11/site-packages/pip/__init__.py", "#"}}, {.name = "pip", .depends = {"python"}});
  lab.client("create", {"python", "pip"});
  std::filesystem::resize_file(lab.at(Lab::prefix + "/bin/python3.11"), 300);
  return "python";
}

/// What the client does in place of one call. $PACKAGE is the one at fault.
const Words client_faults = {
    "echo 'no route to https://ann:SECRET@pkgs.example/team' >&2; exit 1",
    "kill -SEGV $$",
    "exit 0",
    R"("$REAL" "$@"; exit 1)",
    R"(mv channel offline; rm -rf root/pkgs/cache; "$REAL" "$@")",
    R"(case "$*" in *--json*) ;; *) "$REAL" remove -p "$PWD/root/envs/lab" --force $PACKAGE ;; esac; exit 1)",
    R"(case "$*" in *--json*) ;; *) "$REAL" remove -p "$PWD/root/envs/lab" --force $PACKAGE ;; esac; kill -KILL $PPID)",
    "kill -KILL $PPID",
    R"("$REAL" "$@"; kill -KILL $PPID)",
    R"(touch busy; kill -KILL $PPID; "$REAL" "$@"; rm busy)",
    "kill -TERM $PPID; exec sleep 100",
    R"("$REAL" "$@"; kill -HUP $PPID; exec sleep 100)",
};

class RealClient : public testing::Test {
 protected:
  void SetUp() override {
    if (Lab::real_client().empty()) GTEST_SKIP() << "micromamba is not on PATH";
  }

  static Ran fix(const Lab& lab) { return lab.rpathfix({"fix", "--packages", "--yes"}); }

  static void follow_way_back(const Lab& lab, const std::string& said) {
    std::istringstream lines(said.substr(std::min(said.find("To go back:\n"), said.size())));
    std::string line;
    for (std::getline(lines, line); std::getline(lines, line) && line.starts_with("    ");) {
      output_of(lab.line({"sh", "-c", line}));
    }
  }
};

class ClientFaults : public RealClient, public testing::WithParamInterface<std::tuple<int, int>> {
 protected:
  static void expect_no_loss(Story story, int call, const std::string& fault) {
    SCOPED_TRACE(fmt::format("at call {}: {}", call, fault));
    Lab lab;
    const std::string package = story(lab);
    const Words packages = lab.installed();
    const auto files = lab.snapshot(Lab::prefix);
    const Words libraries = lab.cached(".dylib");
    lab.wrap(fmt::format(R"(PACKAGE={}; echo $$ >>calls; [ $(wc -l <calls) -eq {} ] || exec "$REAL" "$@"; {})", package,
                         call, fault));

    const Ran ran = fix(lab);
    std::string said = ran.out;
    SCOPED_TRACE(ran.out);
    if (ran.status == 128 + SIGKILL) {
      while (std::filesystem::exists(lab.at("/busy"))) std::this_thread::sleep_for(std::chrono::milliseconds(10));
      said += lab.rpathfix({"undo"}).out;
    } else {
      std::istringstream calls(lab.read("/calls"));
      for (pid_t client = 0; calls >> client;) EXPECT_NE(::kill(client, 0), 0) << "a client still runs";
    }
    if (std::filesystem::exists(lab.at("/offline"))) std::filesystem::rename(lab.at("/offline"), lab.at("/channel"));
    lab.wrap(R"(exec "$REAL" "$@")");

    expect_nothing_left_aside(lab);
    EXPECT_THAT(lab.cached(".dylib"), testing::IsSupersetOf(libraries));
    EXPECT_THAT(said, Not(AnyOf(HasSubstr("SECRET"), HasSubstr("fault in rpathfix"))));
    const int verdict = lab.rpathfix({"check"}).status;
    EXPECT_THAT(verdict, AnyOf(0, 1));
    const bool is_cured = verdict == 0 && lab.installed().size() == packages.size();
    if (ran.status < 128) EXPECT_EQ(ran.status, is_cured ? 0 : 1);
    if (said.find("it is cured") != std::string::npos) EXPECT_TRUE(is_cured);
    if (said.find("othing was changed") != std::string::npos) EXPECT_EQ(lab.snapshot(Lab::prefix), files);
    if (said.find("the same packages") != std::string::npos) EXPECT_EQ(lab.installed(), packages);
    if (said.find("changed as planned") != std::string::npos) EXPECT_EQ(verdict, 0);

    follow_way_back(lab, said);
    EXPECT_EQ(lab.installed(), packages) << said;
    EXPECT_EQ(fix(lab).status, 0);
    expect_nothing_left_aside(lab);
  }

  static void expect_nothing_left_aside(const Lab& lab) {
    EXPECT_THAT(lab.cached(""), Each(Not(HasSubstr("rpathfix-aside"))));
    EXPECT_FALSE(std::filesystem::exists(lab.at(Lab::prefix + "/conda-meta/rpathfix/client")));
    std::error_code no_link;
    EXPECT_NE(std::filesystem::read_symlink(lab.at(Lab::prefix + "/bin/python"), no_link), "/usr/bin/false");
  }
};

/// The seed deals the faults to the calls. Over all the turns, each call meets every fault.
TEST_P(ClientFaults, LoseNothingAndAreToldTruly) {
  const auto [number, turn] = GetParam();
  const Story story = std::array{another_version, damage_in_the_cache, python_cut_off}.at(number);
  std::mt19937 random(static_cast<std::mt19937::result_type>(number));
  for (int call = 1; call <= 3; ++call) {
    Words faults = client_faults;
    std::ranges::shuffle(faults, random);
    expect_no_loss(story, call, faults.at(turn));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, ClientFaults,
                         testing::Combine(testing::Range(0, 3),
                                          testing::Range(0, static_cast<int>(client_faults.size()))));

TEST_F(RealClient, RunsThePreviewedBuildsThoughTheChannelHasMovedOn) {
  Lab lab;
  publish_ink(lab);
  lab.client("create", {"ink"});
  lab.client("remove", {"--force", "libquill"});
  lab.remove(Lab::cache);
  lab.write(Lab::prefix + "/conda-meta/history", "==> 2026-01-01 10:00:00 <==\n# cmd: micromamba create\n");
  const std::string index = "/channel/osx-64/repodata.json";
  const std::string earlier = lab.read(index);
  lab.publish({{"lib/README", "no library"}}, {.name = "libquill", .version = "1.1"});
  lab.write("/later.json", lab.read(index));
  lab.write(index, earlier);
  lab.wrap(fmt::format(R"(case "$*" in *--json*) ;; *) cp later.json .{}; rm -r .{}/cache ;; esac; exec "$REAL" "$@")",
                       index, Lab::cache));
  EXPECT_EQ(fix(lab).status, 0);
  EXPECT_THAT(lab.installed(), ElementsAre("ink-1.0-0", "libquill-1.0-0"));
}

TEST_F(RealClient, APlanIsNotRunOnceAnotherProgramHasChangedThePackages) {
  Lab lab;
  lab.publish({{"share/other", "x"}}, {.name = "other"});
  another_version(lab);
  lab.wrap(
      R"("$REAL" "$@"; case "$*" in *--download-only*) "$REAL" install -p "$PWD/root/envs/lab" --no-deps other ;; esac)");
  const Ran ran = fix(lab);
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.out, HasSubstr("another program has added other 1.0"));
  EXPECT_THAT(lab.installed(), testing::Contains("libquill-2.0-0"));
}

TEST_F(RealClient, AClientThatIsOfflineOrCrashesIsQuoted) {
  Lab lab;
  another_version(lab);
  lab.remove("/channel");
  lab.remove(Lab::cache + "/cache");
  EXPECT_THAT(fix(lab).out, testing::AllOf(HasSubstr("repodata.json"), Not(HasSubstr("not a client's plan"))));
  lab.wrap("echo out of quills >&2; kill -SEGV $$");
  EXPECT_THAT(fix(lab).out, HasSubstr("micromamba was ended by signal 11:\n    out of quills"));
}

TEST_F(RealClient, CtrlCEndsItAtEitherQuestion) {
  for (const char* answers : {"", "y\n"}) {
    Lab lab;
    python_cut_off(lab);
    const auto files = lab.snapshot(Lab::prefix);
    const Ran ran = run_on_terminal_until_asked(lab.rpathfix_line({"fix", "--packages"}), answers, SIGINT);
    EXPECT_EQ(ran.status, 128 + SIGINT) << ran.out;
    EXPECT_EQ(lab.snapshot(Lab::prefix), files);
  }
}

TEST_F(RealClient, ASignalEndsASearchAndLeavesNothingBehind) {
  Lab lab;
  lab.publish({{"bin/ink", Lab::program({"libquill.1.dylib"})}}, {.name = "ink"});
  lab.client("create", {"ink"});
  lab.folder("/tmp");
  lab.wrap("echo $1 >>calls; kill -TERM $PPID; exec sleep 100");
  Words line = lab.rpathfix_line({"fix", "--packages", "--yes"});
  line.insert(std::ranges::find(line, RPATHFIX_COMMAND), "TMPDIR=" + lab.root() + "/tmp");
  const Ran ran = run(line);
  EXPECT_THAT(ran.err, HasSubstr("interrupted; nothing was changed"));
  EXPECT_EQ(lab.read("/calls"), "search\n");
  EXPECT_TRUE(std::filesystem::is_empty(lab.at("/tmp")));
}

TEST_F(RealClient, UndoWaitsForAClientThatOutlivedUs) {
  Lab lab;
  python_cut_off(lab);
  lab.wrap("echo $$ >calls; kill -KILL $PPID; exec sleep 100");
  fix(lab);
  EXPECT_THAT(lab.rpathfix({"undo", "--list"}).out, HasSubstr("running"));
  EXPECT_THAT(lab.rpathfix({"undo"}).out, HasSubstr("the client that it started"));
  ::kill(std::stoi(lab.read("/calls")), SIGKILL);
  EXPECT_EQ(lab.rpathfix({"undo"}).status, 0);
  EXPECT_EQ(std::filesystem::read_symlink(lab.at(Lab::prefix + "/bin/python")), "python3.11");
}

TEST_F(RealClient, AKillIsReportedUntilItIsUndone) {
  Lab lab;
  python_cut_off(lab);
  lab.wrap("kill -KILL $PPID");
  fix(lab);
  for (const Words& command : {Words{"check"}, Words{"fix", "--yes"}, Words{"fix", "--packages", "--yes"}}) {
    EXPECT_EQ(lab.rpathfix(command).status, 3);
  }
  EXPECT_THAT(lab.rpathfix({"undo"}).out, HasSubstr("bin/python: point it at /usr/bin/false"));
  EXPECT_EQ(lab.rpathfix({"check"}).status, 1);
}

TEST_F(RealClient, ThePrintedCureForADamagedCacheWorksAndDeletesNothing) {
  Lab lab;
  damage_in_the_cache(lab);
  const boost::json::value report = boost::json::parse(run(lab.rpathfix_line({"check", "--format", "json"})).out);
  EXPECT_THAT(std::string(report.at_pointer("/findings/0/cures/0/commands/0").as_string()),
              testing::StartsWith("rpathfix fix --packages"));
  for (const boost::json::value& command : report.at_pointer("/findings/0/cures/1/commands").as_array()) {
    output_of(lab.line({"sh", "-c", std::string(command.as_string())}));
  }
  EXPECT_EQ(lab.rpathfix({"check"}).status, 0);
  EXPECT_EQ(lab.cached("libgood.dylib").size(), 2U);
}

TEST_F(RealClient, AGuessIsFirstOfferedWithAPreview) {
  Lab lab;
  lab.publish({{"bin/ink", Lab::program({"libquill.1.dylib"})}}, {.name = "ink"});
  lab.client("create", {"ink"});
  EXPECT_THAT(lab.rpathfix({"check"}).out, testing::ContainsRegex("rpathfix fix --packages .*micromamba update"));
}

TEST_F(RealClient, SoIsAnUntriedWayBack) {
  const auto commands_after = [](const Words& upgraded) {
    Lab lab;
    lab.publish({{"bin/ink", Lab::program({"libquill.1.dylib"})}}, {.name = "ink", .depends = {"quill", "nib"}});
    for (const std::string& name : Words{"quill", "nib"}) {
      for (const std::string& major : Words{"1", "2"}) {
        const std::string leaf = fmt::format("lib{}.{}.dylib", name, major);
        lab.publish({{"lib/" + leaf, Lab::library(leaf)}}, {.name = name, .version = major + ".0"});
      }
    }
    lab.client("create", {"ink", "quill=1", "nib=1"});
    lab.client("install", upgraded);
    std::filesystem::remove_all(lab.at(Lab::cache));
    return lab.rpathfix({"check"}).out;
  };
  for (const char* nib : {"nib=1", "nib=2"})
    EXPECT_THAT(commands_after({"quill=2", nib}), testing::ContainsRegex("rpathfix fix --packages .* quill=1.0=0"));
}

TEST_F(RealClient, TheWayBackFromASplitPackageKeepsItsFiles) {
  Lab lab;
  const Member first = {"lib/libquill.1.dylib", Lab::library("libquill.1.dylib")};
  lab.publish({first}, {.name = "quill"});
  lab.publish({first}, {.name = "libquill", .version = "2.0"});
  lab.publish({{"lib/libnib.dylib", Lab::library("libnib.dylib")}},
              {.name = "quill", .depends = {"libquill"}, .version = "2.0"});
  lab.client("create", {"quill=1.0"});
  const std::string plan = output_of(
      lab.line({"micromamba", "install", "-p", lab.at(Lab::prefix), "--download-only", "--json", "quill=2.0"}));
  const boost::json::value preview =
      boost::json::parse(run(lab.rpathfix_line({"preview", "--format", "json"}), plan).out);
  lab.client("install", {"quill=2.0"});
  for (const boost::json::value& step : preview.at("way_back").as_array()) {
    output_of(lab.line(boost::json::value_to<Words>(step)));
  }
  EXPECT_THAT(lab.installed(), ElementsAre("quill-1.0-0"));
  EXPECT_EQ(lab.read(Lab::prefix + "/" + first.name), first.content);
}

}  // namespace
}  // namespace rpathfix::test
