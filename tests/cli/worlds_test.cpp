// Random channels whose libraries change their numbers from year to year, and whose packages do not say so. The real
// micromamba solves, and `fix --packages` must leave builds that fit. The judge knows what each build needs, and looks
// for that on the disk.

#include <filesystem>
#include <map>
#include <random>

#include <fmt/format.h>

#include "cli/lab.h"

namespace rpathfix::test {
namespace {

class RandomChannel {
 public:
  explicit RandomChannel(unsigned seed) : random_(seed) {
    for (const char* name : {"ink", "nib", "quill", "pen", "desk"}) add(name);
    lab.client("create", {"pen", "desk"});
    std::filesystem::remove_all(lab.at(Lab::cache));
  }

  bool is_whole() const { return loads("bin/pen") && loads("bin/desk"); }

  Lab lab;

 private:
  static constexpr int years = 4;
  static constexpr int sound_year = 1;  ///< Every package has a build of it.

  /// The first three are libraries. Each package links one or two of those before it.
  void add(const std::string& name) {
    const bool is_library = libraries_.size() < 3;
    Words links;
    for (const auto& [library, leaves] : libraries_) {
      if (links.empty() || (links.size() < 2 && random_() % 2 == 0)) links.push_back(library);
    }
    for (int year = 0, number = 1; year < years; ++year, number += static_cast<int>(random_() % 2)) {
      const std::string leaf = fmt::format("lib{}.{}.dylib", name, number);
      if (is_library) libraries_[name].push_back(leaf);
      if (year != sound_year && !is_library && random_() % 2 == 0) continue;
      Spec spec{.id = is_library ? "@rpath/" + leaf : "", .arch = "x86_64", .rpaths = {"@loader_path/../lib"}};
      Words needs;
      for (const std::string& link : links) needs.push_back("lib/" + libraries_[link][year]);
      for (const std::string& file : needs) spec.needs.push_back({"@rpath/" + file.substr(4)});
      const std::string bytes = is_library ? link_dylib(spec) : link_program(spec);
      needs_[bytes] = needs;
      lab.publish({{is_library ? "lib/" + leaf : "bin/" + name, bytes}},
                  {.name = name, .depends = links, .version = fmt::format("1.{}", year)});
    }
  }

  bool loads(const std::string& file) const {
    const std::string path = Lab::prefix + "/" + file;
    return std::filesystem::exists(lab.at(path)) &&
           std::ranges::all_of(needs_.at(lab.read(path)), [&](const std::string& need) { return loads(need); });
  }

  std::mt19937 random_;
  std::map<std::string, Words> libraries_;  ///< The leaf of each year.
  std::map<std::string, Words> needs_;      ///< By the bytes of a binary.
};

TEST(Worlds, OneRunLeavesBuildsThatFit) {
  if (Lab::real_client().empty()) GTEST_SKIP() << "micromamba is not on PATH";
  int broken = 0;
  for (unsigned seed = 0; seed < 12; ++seed) {
    const RandomChannel world(seed);
    const bool was_whole = world.is_whole();
    broken += was_whole ? 0 : 1;
    const Ran ran = world.lab.rpathfix({"fix", "--packages", "--yes"});
    EXPECT_TRUE(world.is_whole()) << "seed " << seed << "\n" << ran.out;
    EXPECT_EQ(ran.status, 0) << "seed " << seed << "\n" << ran.out;
    EXPECT_EQ(ran.out.find("The plan changes"), ran.out.rfind("The plan changes")) << "seed " << seed;
  }
  EXPECT_GE(broken, 5);
}

TEST(Worlds, ABinaryThatIsASoftLinkIntoTheCacheIsReplaced) {
  if (Lab::real_client().empty()) GTEST_SKIP() << "micromamba is not on PATH";
  for (const bool is_cleaned : {false, true}) {
    Lab lab;
    lab.publish({{"lib/libquill.1.dylib", Lab::library("libquill.1.dylib")}}, {.name = "quill"});
    lab.publish({{"bin/ink", Lab::program({"libquill.1.dylib"})}}, {.name = "ink", .depends = {"quill"}});
    lab.client("create", {"ink", "--always-softlink"});
    if (is_cleaned) std::filesystem::remove_all(lab.at(Lab::cache));
    EXPECT_THAT(lab.rpathfix({"check"}).out, HasSubstr("error[missing-file]"));
    const Ran ran = lab.rpathfix({"fix", "--packages", "--yes"});
    EXPECT_EQ(ran.status, 0) << ran.out;
    for (const char* file : {"/bin/ink", "/lib/libquill.1.dylib"})
      EXPECT_FALSE(std::filesystem::is_symlink(lab.at(Lab::prefix + file))) << file;
  }
}

/// The module's error is only a warning while there is no python to import it.
void lose_python_and_a_library(Lab& lab) {
  const std::string module = link_bundle({.arch = "x86_64", .needs = {{"@rpath/libquill.1.dylib"}}});
  lab.publish({{"bin/python3.11", Lab::program()}, {"bin/python", "python3.11", Member::Type::link}},
              {.name = "python", .version = "3.11.0"});
  lab.publish({{"lib/libquill.1.dylib", Lab::library("libquill.1.dylib")}}, {.name = "quill"});
  lab.publish({{"lib/python3.11/site-packages/ink/_core.cpython-311-darwin.so", module}},
              {.name = "ink", .depends = {"python", "quill"}});
  lab.publish({{"share/pip/README", "#"}}, {.name = "pip", .depends = {"python"}});
  lab.client("create", {"ink"});
  lab.client("remove", {"--force", "quill"});
  lab.remove(Lab::prefix + "/bin/python3.11");
}

TEST(Worlds, AnErrorBehindALostPythonIsCuredInTheSameRun) {
  if (Lab::real_client().empty()) GTEST_SKIP() << "micromamba is not on PATH";
  for (const bool is_cleaned : {false, true}) {
    Lab lab;
    lose_python_and_a_library(lab);
    if (is_cleaned) std::filesystem::remove_all(lab.at(Lab::cache));
    const Ran ran = lab.rpathfix({"fix", "--packages", "--yes"});
    EXPECT_EQ(ran.status, 0) << ran.out;
    EXPECT_THAT(ran.out, testing::Not(HasSubstr("a new error")));
    for (const char* file : {"/bin/python", "/lib/libquill.1.dylib"})
      EXPECT_TRUE(std::filesystem::exists(lab.at(Lab::prefix + file))) << file << "\n" << ran.out;
  }
}

}  // namespace
}  // namespace rpathfix::test
