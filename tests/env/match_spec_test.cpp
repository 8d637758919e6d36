#include <array>
#include <cstdlib>
#include <random>
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "env/records/conda_version.h"
#include "env/records/match_spec.h"
#include "support/run.h"

namespace rpathfix::env {
namespace {

bool spec_admits(std::string_view spec, const std::string& version, const std::string& build = "h0_0") {
  return MatchSpec::parse(spec).value().matches({.name = "a", .version = version, .build = build});
}

TEST(MatchSpecTest, VersionsAreInCondasOrder) {
  const std::vector<std::string> rising = {"0.9",    "1.1dev1", "1.1a1",       "1.1rc1", "1.1",
                                           "1.1.1k", "1.1.1",   "1.1.1.post1", "1.10",   "1!0.1"};
  for (std::size_t i = 1; i < rising.size(); ++i) {
    EXPECT_LT(CondaVersion::parse(rising[i - 1]).value(), CondaVersion::parse(rising[i]).value()) << rising[i];
  }
  EXPECT_EQ(CondaVersion::parse("1.1").value(), CondaVersion::parse("1.1.0").value());
  EXPECT_FALSE(CondaVersion::parse("1..2"));
}

TEST(MatchSpecTest, ReadsTheFormsThatRecordsUse) {
  EXPECT_TRUE(spec_admits("a >=3.4,<4.0a0", "3.4.2"));
  EXPECT_FALSE(spec_admits("a >=3.4,<4.0a0", "4.0"));
  EXPECT_TRUE(spec_admits("a 3.9.0 *_openblas", "3.9.0", "12_osx_openblas"));
  EXPECT_FALSE(spec_admits("a 3.9.0 *_openblas", "3.9.0", "12_osx_mkl"));
  EXPECT_TRUE(spec_admits("a=1.1", "1.1.1"));
  EXPECT_FALSE(spec_admits("a 1.1", "1.1.1"));
  EXPECT_FALSE(spec_admits("a 1.1.*|>=2", "1.10"));
}

/// Specs and versions from small alphabets, so that they often meet.
class SpecMaker {
 public:
  std::string version() {
    std::string text = pick({"", "", "", "", "", "", "", "1!"}) + pick({"0", "1", "2", "10"});
    for (std::size_t more = random_() % 3; more > 0; --more) text += "." + pick({"0", "1", "2", "10"});
    return text + pick({"", "", "", "", "", "a0", "rc1", "k", ".post1", ".dev0", "_1", "+x.1"});
  }

  std::string spec() {
    if (random_() % 5 == 0) return "a" + pick({"=", "=="}) + version() + pick({"", "=h0_0", "=*_1"});
    std::string text = "a " + bound();
    for (std::size_t more = random_() % 3; more > 0; --more) text += pick({",", "|"}) + bound();
    return text + pick({"", "", " h0_0", " *_0", " *_1"});
  }

 private:
  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }
  std::string bound() {
    if (random_() % 4 == 0) return pick({"", "", "!="}) + version() + ".*";
    return pick({"", "==", "!=", "<", "<=", ">", ">=", ">=", "<", "~="}) + version();
  }
  std::mt19937 random_{12};
};

TEST(MatchSpecTest, WhatASpecImpliesAdmitsEveryVersionThatItDoes) {
  const auto spec = [](const std::string& text) { return MatchSpec::parse(text).value(); };
  EXPECT_TRUE(spec("a >=0.3.32,<0.3.33.0a0").implies(spec("a >=0.3.32,<1.0a0")));
  EXPECT_FALSE(spec("a >=0.3.32,<1.0a0").implies(spec("a >=0.3.32,<0.3.33.0a0")));
  EXPECT_FALSE(spec("a >=1.2").implies(spec("a 1.2.*")));
  EXPECT_FALSE(spec("a >=2").implies(spec("a >=1 *_mkl")));
  EXPECT_FALSE(spec("a >=2").implies(spec("b >=1")));

  SpecMaker maker;
  std::size_t implied = 0;
  for (int pair = 0; pair < 20000; ++pair) {
    const std::optional<MatchSpec> narrow = MatchSpec::parse(maker.spec());
    const std::optional<MatchSpec> wide = MatchSpec::parse(maker.spec());
    if (!narrow || !wide || !narrow->implies(*wide)) continue;
    ++implied;
    for (int tried = 0; tried < 50; ++tried) {
      const std::string version = maker.version();
      ASSERT_TRUE(!narrow->admits_version(version) || wide->admits_version(version))
          << narrow->version << " and " << wide->version << " with " << version;
    }
  }
  EXPECT_GT(implied, 10);
}

// `./dev test-install cures` runs this.
TEST(MatchSpecTest, AgreesWithTheRealConda) {
  const char* python = std::getenv("RPATHFIX_CONDA_PYTHON");  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  if (python == nullptr) GTEST_SKIP() << "RPATHFIX_CONDA_PYTHON names no python that has conda";
  SpecMaker maker;
  std::vector<std::array<std::string, 2>> cases(20000);
  std::string input;
  for (auto& [spec, version] : cases) {
    spec = maker.spec();
    version = maker.version();
    input += fmt::format("{}\t{}\n", spec, version);
  }
  const test::Ran judged = test::run({python, RPATHFIX_SOURCE_DIR "/tests/env/conda_match.py"}, input);
  ASSERT_EQ(judged.status, 0) << judged.err;
  std::istringstream answers(judged.out);
  std::vector<std::string> disagreements;
  for (const auto& [spec, version] : cases) {
    std::string theirs;
    answers >> theirs;
    if (theirs == "refused") continue;
    const std::string ours =
        !MatchSpec::parse(spec) ? "refused" : std::to_string(static_cast<int>(spec_admits(spec, version)));
    if (ours != theirs) disagreements.push_back(fmt::format("'{}' with {}: {}, not {}", spec, version, ours, theirs));
  }
  EXPECT_THAT(disagreements, testing::IsEmpty()) << disagreements.size();
}

}  // namespace

}  // namespace rpathfix::env
