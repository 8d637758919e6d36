// The search as a package manager calls it, with its own list and downloads.

#include <map>

#include "base/text.h"
#include "diagnose/world.h"
#include "support/archive_writer.h"

namespace rpathfix::test {
namespace {

constexpr std::int64_t month = 30 * 24 * 3600;

class SearchTest : public World {
 protected:
  void publish(Build build, MemberList files) {
    if (build.build.empty()) build.build = "0";
    build.channel = "conda-forge";
    build.subdir = "osx-arm64";
    contents[build.name + "-" + build.version + "-" + build.build] = std::move(files);
    builds.push_back(std::move(build));
  }

  static Member library(const std::string& leaf, Spec spec = {}) {
    spec.id = "@rpath/" + leaf;
    return {"lib/" + leaf, link_dylib(spec)};
  }

  static Spec needing(const std::string& leaf, const Paths& symbols = {}) {
    return {.needs = {{"@rpath/" + leaf, symbols}}, .rpaths = {"@loader_path/../lib"}};
  }

  Catalog catalog() {
    const auto list = [this](const BuildQuery& query) {
      std::vector<Build> named;
      std::ranges::copy_if(builds, std::back_inserter(named), [&](const Build& build) {
        return build.name == query.name && build.is_wheel == query.is_wheel;
      });
      return named;
    };
    const auto fetch = [this](const Build& build, const auto& /*commands*/) {
      const std::string dist = build.name + "-" + build.version + "-" + build.build;
      MemberList files = contents.at(dist);
      if (build.is_wheel) {
        return mac.write("/downloads/" + dist + "-cp39-macosx_11_0_arm64.whl",
                         wheel(files, {.name = build.name, .subdir = "macosx_11_0_arm64", .version = build.version}));
      }
      for (Member info : info_for(files, {.name = build.name, .version = build.version})) {
        info.content = text::replace_all(info.content, "\"0\"", "\"" + build.build + "\"");
        files.push_back(std::move(info));
      }
      for (const Member& file : files) mac.write("/downloads/" + dist + "/" + file.name, file.content);
      return "/downloads/" + dist;
    };
    return {.list = list, .fetch = fetch};
  }

  BuildSearch search(const Catalog& with) const { return Inspector(options).search(check().findings(), with); }

  static Paths versions_in(const BuildSearch& found) {
    Paths versions;
    for (const PackageChange& change : found.changes()) versions.push_back(change.name() + " " + change.new_version());
    return versions;
  }

  /// The tool wants a number that the installed libwdg no longer has.
  void install_mismatch(const std::string& wanted, const std::string& version) const {
    env.package("libwdg", {env.dylib("libwdg.99.dylib")}, {.version = version});
    env.package("tool", {env.program("tool", needing(wanted))}, {.depends = {"libwdg"}});
  }

  std::vector<Build> builds;
  std::map<std::string, MemberList> contents;
};

TEST_F(SearchTest, AFewDownloadsFindOneNumberAmongHundredsOfBuilds) {
  for (int number = 1; number < 100; ++number) {
    const Member file = library(fmt::format("libwdg.{}.dylib", number));
    // Old versions are built again, so the timestamps are not in order.
    for (int again = 0; again < 4; ++again) {
      publish({.name = "libwdg",
               .version = fmt::format("{}.{}", number / 10 + 1, number % 10),
               .build = fmt::format("h0_{}", again),
               .timestamp = (400 + number + 7 * again) * month},
              {file});
    }
  }
  for (const int wanted : {3, 37, 61, 98}) {
    install_mismatch(fmt::format("libwdg.{}.dylib", wanted), "10.9");
    const BuildSearch found = search(catalog());
    EXPECT_THAT(versions_in(found), ElementsAre(fmt::format("libwdg {}.{}", wanted / 10 + 1, wanted % 10)));
    EXPECT_LE(found.downloads(), 8U) << wanted;
    mac.remove("/downloads");
  }
}

TEST_F(SearchTest, AChainMovesTogether) {
  install_mismatch("libwdg.1.dylib", "2.0");
  env.package("viewer", {env.program("viewer", needing("libwdg.99.dylib"))}, {.version = "2.0", .depends = {"libwdg"}});
  publish({.name = "libwdg", .version = "1.0"}, {library("libwdg.1.dylib")});
  publish({.name = "viewer", .version = "1.0", .depends = {"libwdg"}},
          {{"bin/viewer", link_program(needing("libwdg.1.dylib"))}});
  const BuildSearch found = search(catalog());
  EXPECT_THAT(versions_in(found), ElementsAre("libwdg 1.0", "viewer 1.0"));
  ASSERT_EQ(found.cures().size(), 1U);
  EXPECT_EQ(found.cures().front().basis(), "simulated");
  EXPECT_TRUE(found.cures().front().is_transaction());
}

TEST_F(SearchTest, APackageThatAsksMayGoBackToBeforeItWasSplit) {
  env.package("libwdg", {env.dylib("libwdg.1.dylib")});
  env.package("tool-core", {env.program("tool", needing("libwdg.2.dylib"))}, {.version = "2.0", .depends = {"libwdg"}});
  env.package("tool", {}, {.version = "2.0", .depends = {"tool-core 2.0 h0_0"}});
  publish({.name = "tool", .version = "1.0", .depends = {"libwdg"}},
          {{"bin/tool", link_program(needing("libwdg.1.dylib"))}});
  EXPECT_THAT(versions_in(search(catalog())), Contains("tool 1.0"));
}

TEST_F(SearchTest, ABuildThatMeetsEveryRequirementComesBeforeOneOfTheRightAge) {
  env.package("libwdg", {env.dylib("libwdg.1.dylib")});
  env.package("tool", {env.program("tool", needing("libwdg.3.dylib"))}, {.depends = {"libwdg >=3.0,<4"}});
  const std::string record = base_prefix + "/conda-meta/tool-1.0-h0_0.json";
  mac.write(record, fmt::format(R"({{"timestamp": {}, )", 600 * month) + mac.read(record).substr(1));
  env.package("notes", {}, {.version = "2.0", .depends = {"libwdg >=3.6"}});
  publish({.name = "notes", .version = "1.0", .depends = {"libwdg >=3.0"}}, {});
  publish({.name = "libwdg", .version = "3.1", .timestamp = 600 * month}, {library("libwdg.3.dylib")});
  publish({.name = "libwdg", .version = "3.6", .timestamp = 612 * month}, {library("libwdg.3.dylib")});
  EXPECT_THAT(versions_in(search(catalog())), ElementsAre("libwdg 3.6"));
}

TEST_F(SearchTest, WhatWorksIsNotGivenUpForWhatDoesNot) {
  install_mismatch("libwdg.1.dylib", "2.0");
  env.package("viewer", {env.program("viewer", needing("libwdg.99.dylib"))}, {.depends = {"libwdg"}});
  publish({.name = "libwdg", .version = "1.0"}, {library("libwdg.1.dylib")});
  const BuildSearch found = search(catalog());
  EXPECT_THAT(found.cures(), IsEmpty());
  EXPECT_THAT(found.notes(), Contains(AllOf(HasSubstr("libwdg 1.0"), HasSubstr("viewer needs libwdg.99.dylib"))));
}

TEST_F(SearchTest, APinIsKeptAndNamed) {
  install_mismatch("libwdg.1.dylib", "2.0");
  publish({.name = "libwdg", .version = "1.0"}, {library("libwdg.1.dylib")});
  mac.write(base_prefix + "/conda-meta/pinned", "libwdg >=2\n");
  const BuildSearch found = search(catalog());
  EXPECT_EQ(found.downloads(), 0U);
  EXPECT_THAT(found.notes(), Contains(HasSubstr("The pin libwdg >=2")));
}

TEST_F(SearchTest, ItKeepsToItsBudget) {
  install_mismatch("libwdg.1.dylib", "2.0");
  publish({.name = "libwdg", .version = "1.0", .size = 5'000}, {library("libwdg.1.dylib")});
  Catalog frugal = catalog();
  frugal.max_bytes = 4'999;
  const BuildSearch found = search(frugal);
  EXPECT_EQ(found.downloads(), 0U);
  EXPECT_THAT(found.notes(), Contains(HasSubstr("budget")));
}

TEST_F(SearchTest, AFailedDownloadIsPassedOverAndACancelledOneStops) {
  install_mismatch("libwdg.1.dylib", "2.0");
  for (const char* version : {"1.0", "1.1"})
    publish({.name = "libwdg", .version = version}, {library("libwdg.1.dylib")});
  Catalog flaky = catalog();
  std::string code = "io";
  flaky.fetch = [&, fetch = flaky.fetch](const Build& build, const auto& commands) {
    if (build.version == "1.1") throw Error(code, "the line is down");
    return fetch(build, commands);
  };
  EXPECT_THAT(versions_in(search(flaky)), ElementsAre("libwdg 1.0"));
  code = "cancelled";
  EXPECT_THROW(search(flaky), Error);
}

TEST_F(SearchTest, WithTheNetworkDownItSoonStopsAsking) {
  install_mismatch("libwdg.1.dylib", "2.0");
  for (int minor = 0; minor < 10; ++minor) publish({.name = "libwdg", .version = fmt::format("1.{}", minor)}, {});
  Catalog offline = catalog();
  offline.fetch = [](const Build&, const auto&) -> std::string { throw Error("io", "the line is down"); };
  const BuildSearch found = search(offline);
  EXPECT_EQ(found.downloads(), 3U);
  EXPECT_THAT(found.notes(), Contains(HasSubstr("the line is down")));
}

TEST_F(SearchTest, TheNearestWheelThatLoadsIsPrinted) {
  const Spec broken = {.needs = {{"@loader_path/.dylibs/libq.dylib"}}};
  env.wheel("gadgets", {env.module("gadgets/core", broken)});
  for (const std::string& version : Paths{"1.0", "1.9", "2.0", "2.1"}) {
    publish({.name = "gadgets", .version = version, .is_wheel = true},
            {{"gadgets/core.cpython-39-darwin.so", link_bundle(version < "2" ? Spec() : broken)}});
  }
  const BuildSearch found = search(catalog());
  ASSERT_EQ(found.cures().size(), 1U);
  EXPECT_THAT(found.cures().front().commands(),
              ElementsAre(AllOf(HasSubstr("pip install"), HasSubstr("gadgets==1.9"))));
  EXPECT_FALSE(found.cures().front().is_transaction());
}

TEST(Listings, EachClientsIsRead) {
  const std::string build = R"({"name": "zlib", "version": "1.3", "build": "h0_1", "subdir": "osx-64", "size": 9,
                                "timestamp": 1700000000000, "depends": ["libzlib 1.3 h0_1"], "channel": "conda-forge"})";
  for (const std::string& text : {R"({"zlib": [)" + build + "]}", R"({"result": {"pkgs": [)" + build + "]}}"}) {
    const std::vector<Build> builds = builds_in(text);
    ASSERT_EQ(builds.size(), 1U) << text;
    EXPECT_EQ(builds.front().timestamp, 1'700'000'000);
    EXPECT_THAT(builds.front().depends, ElementsAre("libzlib 1.3 h0_1"));
  }
  EXPECT_EQ(builds_in("six (1.17.0)\nAvailable versions: 1.17.0, 1.16.0\n").size(), 2U);
  EXPECT_THROW(builds_in("Segmentation fault"), Error);
}

}  // namespace
}  // namespace rpathfix::test
