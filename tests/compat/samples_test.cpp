#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compat/programs.h"
#include "support/run.h"
#include "support/small_mac.h"

namespace rpathfix::test {
namespace {

/// The samples take no sysroot, so they are given paths on this machine.
class Sample : public testing::Test {
 protected:
  static Ran sample(const std::string& name, std::vector<std::string> words) {
    words.insert(words.begin(), program("sample_" + name));
    return run(words);
  }
  std::string here(const std::string& path) const { return mac.at(path).string(); }

  SmallMac mac{runnable_arch()};
};

TEST_F(Sample, ReadsLoadCommands) {
  EXPECT_EQ(sample("load_commands", {here(mac.add_tool({"/a"}))}).out, runnable_arch() +
                                                                           " execute for macos 11.0\n"
                                                                           "  rpath  /a\n"
                                                                           "  needs  @rpath/libfoo.1.dylib\n"
                                                                           "  needs  /usr/lib/libSystem.B.dylib\n");
}

TEST_F(Sample, ResolvesOneDependency) {
  const std::string module = mac.module("m", {.arch = runnable_arch(), .needs = {{"@rpath/libfoo.1.dylib"}}});
  const Ran ran = sample("resolve", {here(module), "@rpath/libfoo.1.dylib"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, testing::EndsWith("(rpath @loader_path/../lib of " + here(SmallMac::python) + ")\nresolves to " +
                                         here(SmallMac::libfoo) + "\n"));
}

TEST_F(Sample, ChecksUnlessItIsCancelled) {
  mac.add_tool();
  EXPECT_THAT(sample("check", {here(SmallMac::prefix), "3600"}).out, testing::StartsWith("error[missing-rpath]"));
  EXPECT_THAT(sample("check", {here(SmallMac::prefix), "0"}).err, testing::EndsWith("out of time\n"));
}

TEST_F(Sample, PlansAppliesAndUndoes) {
  mac.add_tool();
  const auto before = mac.snapshot();
  EXPECT_THAT(sample("repair", {here(SmallMac::prefix)}).out, testing::EndsWith("\nrepaired\nundone\n"));
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(Sample, RepairsFromC) {
  mac.add_tool();
  EXPECT_THAT(sample("repair_c", {here(SmallMac::prefix), "--fix"}).out, testing::StartsWith("error[missing-rpath]"));
  EXPECT_THAT(sample("repair_c", {here(SmallMac::prefix)}).out, testing::StartsWith("No problems"));
  EXPECT_THAT(sample("repair_c", {"/a\"b"}).err, testing::HasSubstr("no environment at /a\"b"));
}

}  // namespace
}  // namespace rpathfix::test
