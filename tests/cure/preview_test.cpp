#include "cure/upgraded_library.h"

namespace rpathfix::test {
namespace {

class PreviewTest : public UpgradedLibrary {
 protected:
  Preview preview(const std::string& plan) const { return Inspector(options).preview(plan); }

  std::string refusal_of(const std::string& plan) const {
    try {
      preview(plan);
    } catch (const Error& error) {
      return error.code() + ": " + error.what();
    }
    return "none";
  }
};

TEST_F(PreviewTest, ForeseesWhatAnUpgradeBreaksAndWritesNothing) {
  const auto before = mac.snapshot();
  const Preview foreseen = preview(plan_of("libwdg", "1.0", "2.0"));
  ASSERT_THAT(labels_of(foreseen.findings()), ElementsAre("error[other-version]"));
  EXPECT_THAT(foreseen.findings().front().affected(), ElementsAre(module));
  EXPECT_THAT(foreseen.way_back(), ElementsAre(Contains("libwdg=1.0=h0_0")));
  EXPECT_THAT(to_text(foreseen), AllOf(HasSubstr("1.0 -> 2.0"), HasSubstr("It would bring 1 problem")));
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(PreviewTest, SaysWhatAPlanMendsAndNotWhatStaysBroken) {
  upgrade();
  const Finding finding = only("error[other-version]");
  env.module("lone/_c", {.needs = {{"@rpath/libqq.3.dylib"}}});
  const Preview foreseen = preview(plan_of("libwdg", "2.0", "1.0"));
  EXPECT_THAT(foreseen.findings(), IsEmpty());
  EXPECT_THAT(labels_of(foreseen.mended()), ElementsAre("error[other-version]"));
  EXPECT_TRUE(foreseen.mends(finding));
  EXPECT_FALSE(preview(plan_of("libwdg", "2.0", "2.0")).mends(finding));
}

TEST_F(PreviewTest, APythonThatComesBackIsNotBlamedForWhatItsModulesLacked) {
  env.package("python", {env.python, env.prefix + "/bin/python"}, {.version = "3.9.7", .cached = true});
  mac.remove(env.python);
  const std::string reinstall = plan_of("python", "3.9.7", "3.9.7");
  env.package("lone", {env.module("lone/_c", {.needs = {{"@rpath/libqq.3.dylib"}}})});
  ASSERT_THAT(labels(), ElementsAre("error[missing-file]", "warning[missing-library]"));
  EXPECT_THAT(labels_of(preview(reinstall).findings()), IsEmpty());
  EXPECT_THAT(labels_of(preview(reinstall).mended()), ElementsAre("error[missing-file]"));

  const std::string with_upgrade = R"({"success": true, "actions": {"LINK": [
      {"name": "python", "version": "3.9.7", "build_string": "h0_0"},
      {"name": "libwdg", "version": "2.0", "build_string": "h0_0"}]}})";
  ASSERT_THAT(labels_of(preview(with_upgrade).findings()), ElementsAre("error[other-version]"));
  EXPECT_THAT(preview(with_upgrade).findings().front().affected(), ElementsAre(module));
}

TEST_F(PreviewTest, WhatIsNotDownloadedIsNoError) {
  const Preview foreseen = preview(plan_of("libwdg", "1.0", "3.0"));
  EXPECT_FALSE(foreseen.broken());
  EXPECT_THAT(foreseen.unseen(), ElementsAre("libwdg"));
}

TEST_F(PreviewTest, WarnsOfAnUnseenPackageThatBreaksARequirement) {
  const Preview foreseen = preview(plan_of("libwdg", "1.0", "3.0"));
  ASSERT_THAT(labels_of(foreseen.findings()), ElementsAre("warning[other-version]"));
  EXPECT_THAT(words_of(foreseen.findings().front()), HasSubstr("gadget requires libwdg >=1,<2"));
  EXPECT_THAT(preview(plan_of("libwdg", "1.0", "1.5")).findings(), IsEmpty());
}

TEST_F(PreviewTest, ReadsAPlanOfPixisUnderAnyNameOfThePlatform) {
  const Env workspace(mac, user_home + "/work/.pixi/envs/default");
  workspace.package("libwdg", {workspace.dylib("libwdg.1.dylib")});
  workspace.package("gadget", {workspace.module("gadget/_core", {.needs = {{"@rpath/libwdg.1.dylib"}}})});
  options.prefix = workspace.prefix;
  const auto breaks = [&](const std::string& platform, const std::string& subdir) {
    return preview(
               fmt::format(R"({{"version": 1, "environment": {{"default": {{"{}": [{{"name": "libwdg", "type": "conda",
        "before": {{"conda": "https://x.example/c/{}/libwdg-1.0-h0_0.conda"}}, "after": null}}]}}}}}})",
                           platform, subdir))
        .broken();
  };
  EXPECT_TRUE(breaks("osx-arm64", "osx-arm64"));
  EXPECT_TRUE(breaks("osx-arm64-macos-14-0", "osx-arm64"));
  EXPECT_TRUE(breaks("laptop", "osx-arm64"));
  EXPECT_FALSE(breaks("server", "linux-64"));
}

TEST_F(PreviewTest, ReadsAPlanAsItIsSaved) {
  const std::string plan = plan_of("libwdg", "1.0", "");
  std::string utf16 = "\xff\xfe";
  for (const char letter : plan) utf16 += {letter, '\0'};
  const std::string progress = std::string(R"({"fetch": "a", "finished": true})") + '\n' + '\0';
  for (const std::string& saved : {"\xef\xbb\xbf" + plan + "\r\n", "A warning\n" + plan, progress + plan, utf16}) {
    EXPECT_TRUE(preview(saved).broken());
  }
}

TEST_F(PreviewTest, FindsAPlanAmidAnyNoise) {
  const std::string plan = plan_of("libwdg", "1.0", "");
  for (const std::string noise : {"", "Retrieving notices: done", "{", "}", "done {ok}", R"({"notice": 1})",
                                  R"({"success": true})", R"({"unfinished": )", "{'a': 1}\n"}) {
    // An unfinished object takes a plan that follows at once for its value.
    const std::string before = noise.ends_with(": ") ? noise + "...\n" : noise;
    EXPECT_TRUE(preview(before + plan + noise).broken()) << noise;
  }
}

TEST_F(PreviewTest, APlanThatIsCutShortIsNeverTakenForAnEmptyOne) {
  const std::string plan = plan_of("libwdg", "1.0", "2.0");
  for (std::size_t size = 1; size < plan.size(); ++size) {
    EXPECT_THAT(refusal_of(R"({"success": true})" + plan.substr(0, size)), HasSubstr("malformed")) << size;
  }
}

TEST_F(PreviewTest, RemovingWhatWasAskedForIsNotCalledHarmless) {
  const Preview foreseen = preview(plan_of("gadget", "1.0", ""));
  EXPECT_FALSE(foreseen.broken());
  EXPECT_THAT(to_text(foreseen),
              AllOf(HasSubstr("It would remove gadget, which you asked for."), Not(HasSubstr("break nothing"))));
}

TEST_F(PreviewTest, RefusesWhatIsNoPlan) {
  EXPECT_THAT(refusal_of(R"({"success": false, "solver_problems": ["unsupported request"],
                             "log_history": [{"level": "error", "message": "nosuch does not exist"}]})"),
              HasSubstr("nosuch does not exist"));
  EXPECT_THAT(refusal_of(""), HasSubstr("malformed: this is not a client's plan"));
  EXPECT_THAT(refusal_of(plan_of("libwdg", "1.0", "2.0").substr(0, 60)), HasSubstr("malformed"));
  EXPECT_THAT(refusal_of(R"({"success": false, "solver_problems": ["nothing provides x"]})"),
              HasSubstr("nothing provides x"));
  EXPECT_THAT(
      refusal_of(R"({"log_history": [{"level": "critical", "message": "No route\n  to https://a:b@x.example"}]})"),
      HasSubstr("the client could make no plan: No route to https://***@x.example"));
  EXPECT_THAT(refusal_of("nothing provides y\n{\"success\": false}"), HasSubstr("no plan: nothing provides y"));
  EXPECT_THAT(refusal_of("Solving\nSegmentation fault\n"), HasSubstr("Segmentation fault"));
  EXPECT_THAT(preview(R"({"success": true, "message": "All requested packages already installed."})").changes(),
              IsEmpty());
}

}  // namespace

}  // namespace rpathfix::test
