#include <random>

#include "repair/repairs.h"
#include "support/errors.h"
#include "support/real_env.h"
#include "support/run.h"

namespace rpathfix::test {
namespace {

using Planner = Repairs;

TEST_F(Planner, FollowsThroughWhatARepairUncovers) {
  env.dylib("libbar.dylib");
  const std::string library = env.dylib("libfoo.dylib", {.needs = {{"/Users/builder/libbar.dylib"}}});
  const std::string tool = env.program("tool", {.needs = {{"@rpath/libfoo.dylib"}}});
  EXPECT_THAT(paths_in(plan(false, {tool})), ElementsAre(tool, library));
}

TEST_F(Planner, ARestoreIsNotVetoedByAProgramThatFailsForAnotherReason) {
  env.package("foo", {env.dylib("libfoo.1.dylib", {.rpaths = {"/x", "/x"}, .exports = {"_foo"}, .sdk = "0.0"})},
              {.cached = true});
  mac.remove(env.lib + "/libfoo.1.dylib");
  const Spec needs_mid = {.needs = {{env.dylib("libmid.dylib", needs_foo)}}};
  env.program("tool", needs_mid);
  env.module("m", needs_mid);
  options.macos = "15.4";
  const Report report = check();
  for (const Finding& finding : report.findings()) EXPECT_EQ(finding.fix(), "safe") << finding.message();
  EXPECT_EQ(repair().size(), 2U);
}

TEST_F(Planner, RepairsWhatItCanAndReportsTheRest) {
  scipy_over_a_dangling_link();
  env.module("m", needs_foo);
  const Plan planned = plan();
  EXPECT_EQ(planned.changes().size(), 1U);
  EXPECT_THAT(labels_of(planned.remaining()), ElementsAre("error[missing-library]"));
}

TEST_F(Planner, LeavesAnIgnoredRuleAlone) {
  scipy_over_a_dangling_link();
  options.ignore = {"dangling-link"};
  EXPECT_THAT(paths_in(plan()), IsEmpty());
}

TEST_F(Planner, NeverWritesOutsideTheEnvironment) {
  env.dylib("libfoo.dylib");
  const std::string outside =
      mac.write(user_home + "/src/m.so", link_bundle({.needs = {{"/Users/builder/libfoo.dylib"}}}));
  mac.symlink(env.site + "/m.cpython-39-darwin.so", outside);
  expect_no_repair();
}

TEST_F(Planner, AVenvSendsTheUserToItsBase) {
  scipy_over_a_dangling_link();
  options.prefix = user_home + "/venv";
  mac.write(options.prefix + "/pyvenv.cfg", "home = " + base_prefix + "/bin\n");
  mac.symlink(options.prefix + "/bin/python", env.python);
  mac.write(options.prefix + "/lib/python3.9/site-packages/m.cpython-39-darwin.so",
            link_bundle({.needs = {{"@rpath/liblapack.3.dylib"}}}));
  expect_no_repair();
  EXPECT_THAT(words_of(only("error[dangling-link]")), HasSubstr("rpathfix fix -p " + base_prefix));
}

TEST_F(Planner, AFrozenEnvironmentIsRefusedAloneAndPassedOverAmongOthers) {
  scipy_over_a_dangling_link();
  mac.write(base_prefix + "/conda-meta/frozen", "");
  EXPECT_EQ(only("error[dangling-link]").fix(), "none");
  EXPECT_EQ(code_thrown_by([&] { plan(); }), "frozen");

  const Env other(mac, base_prefix + "/envs/other");
  other.dylib("libfoo.1.dylib", has_foo);
  const std::string tool = other.program("tool", needs_foo);
  options.prefix.clear();
  options.all_envs = true;
  EXPECT_THAT(paths_in(plan()), ElementsAre(tool));
}

TEST_F(Planner, SeveralEnvironmentsChangeAllOrNotAtAll) {
  scipy_over_a_dangling_link();
  const Env other(mac, base_prefix + "/envs/other");
  other.dylib("libfoo.1.dylib", has_foo);
  other.program("tool", needs_foo);
  options.prefix.clear();
  options.all_envs = true;
  const Plan planned = plan();
  other.program("tool", {.exports = {"_reinstalled"}});
  const auto before = mac.snapshot();
  EXPECT_EQ(code_thrown_by([&] { rpathfix::apply(planned); }), "changed");
  EXPECT_EQ(mac.snapshot(), before);
}

TEST_F(Planner, CanBeCancelled) {
  scipy_over_a_dangling_link();
  options.progress = [](const Progress& progress) { return progress.stage != "verifying"; };
  EXPECT_EQ(code_thrown_by([&] { plan(); }), "cancelled");
}

using Hook = Repairs;

TEST_F(Hook, WaitsForLaterPackagesUnlessStrict) {
  env.program("tool", needs_foo);
  EXPECT_THAT(hook({"bin/tool"}, {}, options).findings(), IsEmpty());
  EXPECT_TRUE(hook({"bin/tool"}, {.strict = true}, options).broken());
  EXPECT_FALSE(std::filesystem::exists(mac.at(base_prefix + "/.messages.txt")));
}

TEST_F(Hook, WaitsForALinksTargetAndForPython) {
  env.dylib("libfoo.1.dylib", has_foo);
  const Paths files = {env.link("libblas.3.dylib", "libopenblas.0.dylib"), env.module("m", needs_foo)};
  std::filesystem::remove_all(mac.at(base_prefix + "/bin"));
  std::filesystem::remove_all(mac.at(base_prefix + "/conda-meta"));
  EXPECT_THAT(labels_of(hook(files, {}, options).findings()), IsEmpty());
}

TEST_F(Hook, RefusesToWorkOnAllEnvironments) {
  options.all_envs = true;
  EXPECT_THROW(hook({"bin/python"}, {}, options), Error);
}

TEST_F(Hook, RepairsOnlyItsOwnFilesInAPrefixWithNoRecords) {
  std::filesystem::remove_all(mac.at(base_prefix + "/conda-meta"));
  env.dylib("libbar.dylib");
  const std::string library = env.dylib("libfoo.dylib", {.needs = {{"/Users/builder/libbar.dylib"}}});
  const std::string bytes = mac.read(library);
  const std::string tool = env.program("tool", {.needs = {{"@rpath/libfoo.dylib"}}});
  const Report report = hook({"bin/tool"}, {.fix = true}, options);
  EXPECT_THAT(labels_of(report.findings()), ElementsAre("error[foreign-path]"));
  EXPECT_EQ(mac.read(library), bytes);
  options.prefix.clear();
  EXPECT_THAT(slice_of(tool).rpaths(), ElementsAre("@loader_path/../lib"));
}

/// Environments drawn at random from few enough parts that their files are linked only once.
class SeededRepairs : public Repairs, public testing::WithParamInterface<int> {
 protected:
  template <typename Item>
  Item one_of(std::initializer_list<Item> items) {
    return items.begin()[random_() % items.size()];
  }

  Need need_for(const std::string& leaf) {
    return {one_of<std::string>({"@rpath/", "@rpath/", "/opt/build/"}) + leaf, {"_foo"}};
  }

  Paths grow() {
    for (const std::string leaf : {"liba.dylib", "libb.dylib"}) {
      Spec spec = has_foo;
      if (leaf == "liba.dylib" && one_of({true, false})) spec.needs = {need_for("libb.dylib")};
      const std::string library = env.dylib(one_of<std::string>({"", "", "private/"}) + leaf, spec);
      env.package(leaf.substr(0, 4), {library}, {.cached = one_of({true, false})});
      switch (random_() % 6) {
        case 0:
          mac.remove(library);
          break;
        case 1:
          tamper(library, "_foo");
          break;
        case 2:
          env.dylib("private/" + leaf, one_of({has_foo, Spec()}));
          break;
        default:
          break;
      }
    }
    return {env.module("m", {.needs = {need_for("liba.dylib")}}),
            env.module("n", {.needs = {{"@rpath/libb.dylib", {"_foo"}}, need_for("liba.dylib")}}),
            env.program("tool", {.needs = {need_for("liba.dylib")},
                                 .rpaths = one_of({Paths(), Paths{"@loader_path/../lib"}})})};
  }

  /// Where each search that works leads, by requester and load path.
  std::map<std::string, std::string> working_searches(const std::string& root) const {
    std::map<std::string, std::string> found;
    const Trace trace = Inspector(options).trace(root);
    for (const Search& search : trace.searches()) {
      if (!search.found().empty()) found[search.referenced_from() + " " + search.load_path()] = search.found();
    }
    return found;
  }

 private:
  std::mt19937 random_{static_cast<std::mt19937::result_type>(GetParam())};
};

TEST_P(SeededRepairs, DoNoHarmMatchTheirForecastAndCanBeUndone) {
  const Paths roots = grow();
  const bool unsafe = GetParam() % 2 == 1;
  const auto disk_before = mac.snapshot();
  std::vector<std::map<std::string, std::string>> searches_before;
  for (const std::string& root : roots) searches_before.push_back(working_searches(root));

  const Report report = check();
  const Plan planned = plan(unsafe);
  const auto is_promised = [&](const Finding& finding) {
    return finding.fix() == "safe" || (unsafe && finding.fix() == "unsafe");
  };
  EXPECT_TRUE(std::ranges::none_of(report.findings(), is_promised) || !planned.changes().empty());
  EXPECT_TRUE(std::ranges::none_of(planned.remaining(), is_promised));
  const bool changed = !rpathfix::apply(planned).empty();
  const Plan second = plan(unsafe);
  EXPECT_THAT(paths_in(second), IsEmpty());
  EXPECT_EQ(labels_of(second.remaining()), labels_of(planned.remaining()));
  for (std::size_t i = 0; i < roots.size(); ++i) {
    for (const auto& [search, file] : working_searches(roots[i])) {
      const auto before = searches_before[i].find(search);
      EXPECT_TRUE(before == searches_before[i].end() || before->second == file) << search;
    }
    EXPECT_TRUE(planned.leaves_errors() || loads(roots[i])) << roots[i];
  }
  if (changed) undo(options);
  EXPECT_EQ(mac.snapshot(), disk_before);
}

INSTANTIATE_TEST_SUITE_P(Seeds, SeededRepairs, testing::Range(0, 40));

TEST(RealNumpy, MovedAndBrokenIsMadeSoundAndRestored) {
  const std::optional<std::string> sysroot = real_sysroot("numpy");
  if (!sysroot) GTEST_SKIP() << "no real environments";
  const Scratch mac;
  const std::string prefix = "/moved";
  output_of({"cp", "-R", "-P", "-p", *sysroot + real_prefix, mac.at(prefix)});
  mac.symlink(prefix + "/lib/liblapack.3.dylib", "libopenblasp-r0.3.17.dylib");
  // An install on a Mac leaves no stale signature, so the test makes one, in a file that its record vouches for.
  std::string stale = link_program({.exports = {"_spare"}});
  stale.at(stale.rfind("_spare") + 1) ^= 1;
  mac.write(prefix + "/bin/stale", stale, 0755);
  mac.write(prefix + "/conda-meta/stale-1-0.json",
            fmt::format(R"({{"name": "stale", "paths_data": {{"paths": [{{"_path": "bin/stale", "sha256": "{}"}}]}}}})",
                        sha256_hex(*memory_source(stale))));
  const Options options = {.prefix = prefix, .sysroot = mac.root()};
  const std::string ncurses = mac.read(prefix + "/lib/libncursesw.6.dylib");

  const Inspector inspector(options);
  const Report report = inspector.check();
  EXPECT_THAT(labels_of(report.findings()),
              testing::IsSupersetOf({"error[bad-signature]", "error[dangling-link]", "error[stale-prefix]"}));
  const Plan planned = inspector.plan(report);
  rpathfix::apply(planned);
  EXPECT_THAT(labels_of(Inspector(options).check().findings()), IsEmpty());
  EXPECT_THAT(mac.read(prefix + "/bin/f2py"), HasSubstr(" /moved/bin/python "));
  for (const char* binary : {"/lib/libncursesw.6.dylib", "/bin/python", "/bin/tic", "/bin/stale"})
    EXPECT_TRUE(signature_is_valid(mac.read(prefix + binary))) << binary;

  undo(options);
  EXPECT_EQ(mac.read(prefix + "/lib/libncursesw.6.dylib"), ncurses);
  EXPECT_EQ(to_json(Inspector(options).check()), to_json(report));
}

}  // namespace
}  // namespace rpathfix::test
