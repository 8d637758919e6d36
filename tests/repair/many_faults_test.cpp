// The short cuts that keep the cost of many faults in proportion must not change what is repaired.

#include <algorithm>
#include <memory>

#include <fmt/format.h>

#include "base/limits.h"
#include "diagnose/diagnosis.h"
#include "fs/disk_view.h"
#include "fs/logging_view.h"
#include "repair/fixability.h"
#include "repair/repairs.h"

namespace rpathfix::test {
namespace {

class ManyFaults : public Repairs {
 protected:
  Env neighbour(int number) const { return Env(mac, fmt::format("{}/envs/e{}", base_prefix, number)); }

  /// Each library names the next by a path on the machine that built it. Returns them, the last first.
  Paths chain_down_to(const Need& last) const {
    Paths libraries;
    Need next = last;
    for (const std::string leaf : {"libfourth.dylib", "libthird.dylib", "libsecond.dylib", "libfirst.dylib"}) {
      libraries.push_back(env.dylib(leaf, {.needs = {next}}));
      next = {"/Users/builder/" + leaf};
    }
    env.module("m", {.needs = {next}});
    return libraries;
  }
};

TEST_F(ManyFaults, OnlyTheRemediesThatDoHarmGiveWay) {
  env.dylib("libz.dylib");
  Spec module;
  Paths outer;
  for (int n = 0; n < 5; ++n) {
    const std::string inner = fmt::format("libinner{}x.dylib", n);
    env.dylib(fmt::format("private{}/{}", n, inner));
    if (n % 2 == 1) env.dylib(fmt::format("private{}/libown{}x.dylib", n, n));
    const std::string own = fmt::format("libown{}x.dylib", n);
    env.dylib(own);
    outer.push_back(
        env.dylib(fmt::format("libouter{}x.dylib", n), {.needs = {{"@rpath/" + inner}, {"@rpath/" + own}}}));
    module.needs.push_back({outer.back()});
  }
  env.module("m", module);
  repair();
  for (std::size_t n = 0; n < outer.size(); ++n) EXPECT_EQ(slice_of(outer[n]).rpaths().size(), 1 - n % 2) << outer[n];
}

TEST_F(ManyFaults, AChainIsMendedWhole) {
  env.dylib("libfoo.1.dylib", has_foo);
  chain_down_to({"/Users/builder/libfoo.1.dylib", {"_foo"}});
  EXPECT_EQ(repair().size(), 5U);
}

TEST_F(ManyFaults, ALinkOfAChainThatCannotBeMendedIsNotPromised) {
  env.dylib("libfoo.1.dylib");
  const std::string last = chain_down_to({"/Users/builder/libfoo.1.dylib", {"_foo"}}).front();
  const Plan planned = plan(true);
  EXPECT_THAT(paths_in(planned), Not(testing::Contains(last)));
  ASSERT_EQ(planned.remaining().size(), 1U);
  EXPECT_EQ(planned.remaining().front().fix(), "none");
}

TEST_F(ManyFaults, TheLastOfManyNeighboursIsReachedWhenTheOthersCopiesDoNotLoad) {
  env.module("m", needs_foo);
  for (int n = 0; n < 5; ++n)
    neighbour(n).dylib("libfoo.1.dylib", {.needs = {{"@rpath/libgone.dylib"}}, .exports = {"_foo"}});
  const std::string sound = neighbour(5).dylib("libfoo.1.dylib", has_foo);
  EXPECT_THAT(to_text(plan(true)), HasSubstr(sound));
  EXPECT_THAT(repair_unsafely(), ElementsAre(env.lib + "/libfoo.1.dylib"));
}

TEST_F(ManyFaults, NoOtherNeighboursCopyIsOpenedOnceOneServes) {
  for (const char* name : {"m", "n"}) env.module(name, needs_foo);
  const std::string first = neighbour(0).dylib("libfoo.1.dylib", has_foo);
  const std::string second = neighbour(1).dylib("libfoo.1.dylib", has_foo);
  DiskLog log;
  const auto view = std::make_shared<LoggingView>(fs::disk_view(fs::Sysroot(options.sysroot)), log);
  const auto machine = std::make_shared<scan::Machine>(view, scan::Setup());
  const diagnose::Diagnosis diagnosis =
      diagnose::diagnose(std::make_shared<scan::ActivatedEnv>(machine, base_prefix), {});
  EXPECT_EQ(repair::fixability_of(diagnosis).at(0).fix, repair::Fixability::Fix::unsafe);
  EXPECT_THAT(log.opened, testing::AllOf(testing::Contains(first), Not(testing::Contains(second))));
}

TEST_F(ManyFaults, ALinkFindsItsLibraryBehindManyThatLackItsSymbols) {
  for (std::size_t n = 0; n < 2 * limits::link_targets; ++n) env.dylib(fmt::format("liba{}x.dylib", n));
  env.dylib("libzed.dylib", has_foo);
  const std::string link = env.link("libfoo.1.dylib", "libgone.dylib");
  env.module("m", needs_foo);
  EXPECT_THAT(repair_unsafely(), ElementsAre(link));
  EXPECT_EQ(link_target(link), "libzed.dylib");
}

}  // namespace
}  // namespace rpathfix::test
