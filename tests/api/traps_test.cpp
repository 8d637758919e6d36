// Uses of the API that compile, and so must do something sensible.
#include <cstdlib>
#include <future>
#include <optional>
#include <thread>
#include <utility>

#include "handles.h"

namespace rpathfix::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class TwoFaults : public WithSmallMac {
 protected:
  TwoFaults() {
    mac.add_tool();
    mac.module("m", {.needs = {{"@rpath/libbar.1.dylib"}}});
    mac.write(SmallMac::prefix + "/lib/libbar.1.2.dylib", link_dylib({.id = "@rpath/libbar.1.dylib"}), 0755);
    mac.symlink(link, "libbar.1.1.dylib");
    mac.record("libbar", {"lib/libbar.1.dylib", "lib/libbar.1.2.dylib"});
  }

  static std::vector<std::string> changed_by(const Plan& plan) {
    std::vector<std::string> paths;
    for (const Change& change : plan.changes()) paths.push_back(change.path());
    return paths;
  }

  Inspector ignoring(const std::string& rule) const {
    Options options = in_base();
    options.ignore = {rule};
    return Inspector(options);
  }

  const std::string link = SmallMac::prefix + "/lib/libbar.1.dylib";
};

TEST_F(TwoFaults, APlanHasTheOptionsAndTheCallbackOfItsOwnInspector) {
  int calls_of_first = 0;
  int calls_of_second = 0;
  Options options = in_base();
  options.progress = [&](const Progress&) { return ++calls_of_first > 0; };
  const Report report = Inspector(options).check();
  calls_of_first = 0;

  options.progress = [&](const Progress&) { return ++calls_of_second > 0; };
  options.ignore = {"dangling-link"};
  options.macos = "15.4";
  const Plan plan = Inspector(options).plan(report);
  EXPECT_THAT(changed_by(plan), ElementsAre(SmallMac::tool));
  EXPECT_EQ(plan.environments().at(0).macos(), "15.4");
  EXPECT_EQ(apply(plan).size(), 1);
  EXPECT_EQ(calls_of_first, 0);
  EXPECT_GT(calls_of_second, 0);
}

TEST_F(TwoFaults, AnotherInspectorsReportSaysWhereAndKeepsWhatItIgnored) {
  EXPECT_THAT(changed_by(Inspector().plan(ignoring("missing-rpath").check())), ElementsAre(link));
  const Inspector base(in_base());
  const Report explained = base.explain(base.trace(SmallMac::tool).dyld_message());
  EXPECT_THAT(changed_by(inspector().plan(explained)), ElementsAre(SmallMac::tool));
  EXPECT_THAT(changed_by(ignoring("missing-rpath").plan(explained)), IsEmpty());
}

TEST_F(TwoFaults, AReportOfAnotherPlaceOrTimeIsRefused) {
  const Report report = Inspector(in_base()).check();
  const SmallMac other;
  EXPECT_THAT([&] { Inspector(other.options()).plan(report); }, fails_with("bad-option", "sysroot"));
  Options elsewhere = mac.options();
  elsewhere.prefix = mac.add_environment("other");
  EXPECT_THAT([&] { Inspector(elsewhere).plan(report); }, fails_with("bad-option", elsewhere.prefix));
  mac.add_tool({"/changed"});
  EXPECT_EQ(code_thrown_by([&] { Inspector(in_base()).plan(report); }), "changed");
}

TEST_F(TwoFaults, OneFindingIsRepairedAlone) {
  const Inspector base(in_base());
  const Report report = base.check();
  ASSERT_EQ(report.findings().size(), 2);
  EXPECT_THAT(changed_by(base.plan_only(report, {})), IsEmpty());
  EXPECT_THAT(changed_by(base.plan_only(report, {report.findings()[0]})), ElementsAre(link));
  EXPECT_THAT([&] { base.plan_only(base.check(), report.findings()); }, fails_with("bad-option", "this report's"));

  const Plan plan = inspector().plan_only(report, {report.findings()[1]});
  EXPECT_THAT(changed_by(plan), ElementsAre(SmallMac::tool));
  EXPECT_EQ(plan.remaining().at(0).rule(), "dangling-link");
  apply(plan);
  EXPECT_EQ(to_text(Inspector(in_base()).check().findings()), to_text(plan.remaining()));
}

TEST_F(TwoFaults, TheRepairOfOneFindingGoesOnToWhatItUncovers) {
  const std::string library = mac.write(
      SmallMac::prefix + "/lib/libbar.1.2.dylib",
      link_dylib({.id = "@rpath/libbar.1.dylib", .needs = {{"/opt/builder/lib/libfoo.1.dylib", {"_foo"}}}}), 0755);
  const Inspector base(in_base());
  const Report report = base.check({SmallMac::tool, SmallMac::prefix + "/lib/python3.9"});
  EXPECT_THAT(changed_by(base.plan_only(report, {report.findings().at(0)})), ElementsAre(library, link));
}

TEST_F(TwoFaults, TheProgressCallbackMayUseItsInspectorOnAnyThread) {
  for (const std::launch launch : {std::launch::deferred, std::launch::async}) {
    std::optional<Inspector> base;
    std::vector<std::size_t> answers;
    Options options = in_base();
    options.progress = [&](const Progress&) {
      const auto ask = [&] { return base->check().findings().size() + base->why("libfoo").size(); };
      if (answers.empty()) answers.push_back(std::async(launch, ask).get());
      return true;
    };
    base.emplace(options);
    EXPECT_EQ(base->why("libfoo").back().needed_by().at(0).path(), SmallMac::tool);
    EXPECT_THAT(answers, ElementsAre(4));
  }
}

TEST_F(TwoFaults, AHandleThatWasMovedFromKeepsItsValue) {
  Inspector base(in_base());
  const Inspector moved = std::move(base);
  Report report = base.check();  // NOLINT(bugprone-use-after-move)
  const Report taken = std::move(report);
  EXPECT_EQ(to_json(report), to_json(taken));  // NOLINT(bugprone-use-after-move)
  static_assert(std::is_nothrow_move_constructible_v<Report> && std::is_nothrow_move_assignable_v<Finding>);
}

TEST_F(TwoFaults, TheProcesssDyldVariablesCanBeLeftOut) {
  const std::string tool = mac.at(SmallMac::tool).string();
  const std::string lib = mac.at(SmallMac::prefix + "/lib").string();
  setenv("DYLD_LIBRARY_PATH", lib.c_str(), 1);
  EXPECT_TRUE(Inspector().trace(tool).loads());
  EXPECT_FALSE(Inspector({.ignore_dyld_variables = true}).trace(tool).loads());
  EXPECT_TRUE(
      Inspector({.variables = {{"DYLD_LIBRARY_PATH", lib}}, .ignore_dyld_variables = true}).trace(tool).loads());
  unsetenv("DYLD_LIBRARY_PATH");
}

}  // namespace
}  // namespace rpathfix::test
