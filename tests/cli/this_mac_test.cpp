#include "cli/command.h"

namespace rpathfix::test {
namespace {

/// What the command says of an environment on this machine's own disk, as on the Mac that is described.
Ran checked_as_on(const std::string& description, const std::string& arch) {
  const SmallMac mac(arch);
  return run({"env", "-i", "RPATHFIX_THIS_MAC=" + description, RPATHFIX_COMMAND, "check", "-p",
              mac.at(SmallMac::prefix).string()});
}

class DescribedMac : public testing::Test {
 protected:
  void SetUp() override {
#ifdef __APPLE__
    GTEST_SKIP() << "a Mac goes by its own answers";
#endif
  }
};

TEST_F(DescribedMac, RunsOnlyItsOwnArchitectures) {
  EXPECT_THAT(checked_as_on("intel:15.7", "x86_64").out, HasSubstr("would load on macOS 15.7"));
  EXPECT_THAT(checked_as_on("intel:15.7", "arm64").out, HasSubstr("This is an Intel Mac"));
  EXPECT_THAT(checked_as_on("apple-silicon:14.8", "x86_64").out, HasSubstr("would load on macOS 14.8"));
  EXPECT_THAT(checked_as_on("no-rosetta:27.0", "arm64").out, HasSubstr("would load on macOS 27.0"));
  EXPECT_THAT(checked_as_on("no-rosetta:27.0", "x86_64").out, HasSubstr("softwareupdate --install-rosetta"));
}

TEST_F(DescribedMac, IsRefusedIfItIsNotUnderstood) {
  for (const char* description : {"intel", "intel:", "powerpc:10.4", "15.7"}) {
    const Ran ran = checked_as_on(description, "arm64");
    EXPECT_EQ(ran.status, 2) << description;
    EXPECT_THAT(ran.err, HasSubstr("as in intel:15.7"));
  }
}

}  // namespace
}  // namespace rpathfix::test
