// A user with a broken environment is also reinstalling things in another window, with tools that take no lock.

#include <fstream>
#include <functional>
#include <random>

#include "api/access.h"
#include "api/plan.h"
#include "fs/watched_writer.h"
#include "repair/apply.h"
#include "repair/repairs.h"
#include "support/errors.h"
#include "support/unprivileged.h"

namespace rpathfix::test {
namespace {

/// An environment that needs one repair of each kind: an edit, a restored file and a re-pointed link.
class OtherWriter : public Repairs {
 protected:
  OtherWriter() { reset(); }

  void reset() {
    mac.remove(user_home);
    const Env fresh(mac);
    module = scipy_over_a_dangling_link();
    env.package("bar", {env.dylib("libbar.dylib")});
    env.package("tool", {env.program("tool", {.needs = {{"@rpath/libbar.dylib"}}})});
    env.package("foo", {env.dylib("libfoo.1.dylib", has_foo)}, {.cached = true});
    env.module("m", needs_foo);
    mac.remove(library);
  }

  /// As a client does: the old record goes, and the new one lists the file as it now is.
  void record_update(const std::string& name, const std::string& file) const {
    mac.remove(base_prefix + "/conda-meta/" + name + "-1.0-h0_0.json");
    env.package(name, {file}, {.version = "2.0"});
  }

  /// Applying the plan after `meddle` must be refused, and must change nothing.
  void expect_refusal_after(const std::function<void()>& meddle) const {
    const Plan planned = plan();
    meddle();
    const auto before = mac.snapshot();
    EXPECT_EQ(code_thrown_by([&] { rpathfix::apply(planned); }), "changed");
    EXPECT_EQ(mac.snapshot(), before);
  }

  const std::string tool = base_prefix + "/bin/tool";
  const std::string library = env.lib + "/libfoo.1.dylib";
  const std::string alias = env.lib + "/liblapack.3.dylib";
  const std::string openblas = env.lib + "/libopenblas.0.dylib";
  std::string module;
};

TEST_F(OtherWriter, AFileThatComesBetweenTheDiagnosisAndThePlanIsNoBefore) {
  for (const std::string& path : {library, tool}) {
    reset();
    const Inspector inspector(options);
    const Report report = inspector.check();
    mac.write(path, path == tool ? link_program({.exports = {"_newer"}}) : link_dylib({.id = "newer"}), 0755);
    EXPECT_THAT([&] { inspector.plan(report); }, fails_with("changed", path));
  }
}

TEST_F(OtherWriter, ThePlanIsRefusedWhenALinksNewTargetGoesOrChanges) {
  expect_refusal_after([&] { mac.remove(openblas); });
  reset();
  expect_refusal_after([&] { env.dylib("libopenblas.0.dylib", {.exports = {"_other"}}); });
}

TEST_F(OtherWriter, ThePlanIsRefusedWhenItsPackageIsRemoved) {
  expect_refusal_after([&] { mac.remove(base_prefix + "/conda-meta/foo-1.0-h0_0.json"); });
}

TEST_F(OtherWriter, ThePlanIsRefusedWhenANewProgramNeedsWhatItWouldReplace) {
  env.dylib("libfoo.1.dylib", {.exports = {"_new"}});
  expect_refusal_after([&] { env.program("new", {.needs = {{library, {"_new"}}}}); });
}

TEST_F(OtherWriter, ThePlanOutlivesWhatDoesNotConcernIt) {
  const Plan planned = plan();
  mac.write(env.site + "/__pycache__/m.cpython-39.pyc", "");
  mac.write(user_home + "/.zsh_history", "");
  env.package("sound", {env.program("sound")});
  mac.hard_link(user_home + "/clone", openblas);
  EXPECT_EQ(rpathfix::apply(planned).size(), 1U);
  undo(options);
  EXPECT_EQ(rpathfix::apply(planned).size(), 1U);
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(OtherWriter, AnInstallInAnUnrelatedEnvironmentIsNoChange) {
  const Env other(mac, base_prefix + "/envs/other");
  int round = 0;
  // Between any two steps, its programs go or come, and the list of environments is written again.
  const auto install = [&] {
    const Env again(mac, other.prefix);
    for (int i = 0; i < 70; ++i) {
      const std::string program = fmt::format("{}/bin/p{}", other.prefix, i);
      (i + round) % 3 == 0 ? mac.remove(program) : void(mac.write(program, mac.read(other.python), 0755));
    }
    ++round;
  };
  options.progress = [&](const Progress&) {
    install();
    return true;
  };
  const Plan planned = plan();
  WatchedWriter writer(mac, [&](const WriteStep& step) {
    if (step.verb == "link") install();
  });
  repair::apply(detail::Access::data(planned).plan, {.sysroot = fs::Sysroot(mac.root()), .writer = &writer});
  EXPECT_TRUE(loads(module));
}

TEST_F(OtherWriter, ALibraryThatIsLoadedFromAnotherEnvironmentStillCounts) {
  const Env other(mac, base_prefix + "/envs/other");
  env.program("borrower", {.needs = {{other.dylib("libfar.dylib")}}});
  const Inspector inspector(options);
  const Report report = inspector.check();
  other.dylib("libfar.dylib", {.exports = {"_newer"}});
  EXPECT_THAT([&] { inspector.plan(report); }, fails_with("changed", "libfar.dylib"));
}

TEST_F(OtherWriter, LogsThatGrowInTheEnvironmentAreNoChange) {
  const Paths logs = {mac.write(base_prefix + "/var/open.log", "a"),
                      mac.write(base_prefix + "/var/closed.log", "a", 0200)};
  options.progress = [&](const Progress&) {
    for (const std::string& log : logs) std::ofstream(mac.at(log), std::ios::app) << "more";
    return true;
  };
  const Unprivileged user(mac);
  EXPECT_EQ(rpathfix::apply(plan()).size(), 1U);
}

TEST_F(OtherWriter, APlanForAPastedErrorIsConfirmedLikeAnyOther) {
  env.dylib("libfoo.1.dylib", has_foo);
  const std::string both =
      env.module("both", {.needs = {{"@rpath/liblapack.3.dylib", {"_dgesv_"}}, {"/gone/a.dylib"}}});
  const Inspector inspector(options);
  const Plan planned = inspector.plan(inspector.explain(inspector.trace(both).dyld_message()));
  ASSERT_THAT(paths_in(planned), ElementsAre(alias));

  const std::string bytes = mac.read(openblas);
  mac.remove(openblas);
  EXPECT_EQ(code_thrown_by([&] { rpathfix::apply(planned); }), "changed");
  mac.write(openblas, bytes, 0755);
  rpathfix::apply(planned);
  EXPECT_TRUE(loads(module));
}

TEST_F(OtherWriter, ApplyCallsNoProgressCallback) {
  int calls = 0;
  options.progress = [&](const Progress&) { return ++calls > 0; };
  const Plan planned = plan();
  calls = 0;
  rpathfix::apply(planned);
  EXPECT_EQ(calls, 0);
}

TEST_F(OtherWriter, UndoLeavesTheSameLinkInANewerPackage) {
  repair();
  mac.remove(base_prefix + "/conda-meta/liblapack-1.0-h0_0.json");
  env.package("liblapack", {alias}, {.version = "2.0"});
  const Repair undone = undo(options);
  EXPECT_TRUE(loads(module));
  EXPECT_FALSE(loads(tool));
  EXPECT_THAT(to_text({undone}), HasSubstr("left as it is, since the package liblapack-2.0-h0_0 now owns it"));
  EXPECT_EQ(std::ranges::count_if(undone.changes(), &Change::skipped), 1);
}

/// A step is a report of progress or a call of the writer. Each run lets one act, drawn at random, in at one step.
class SeededOtherWriter : public OtherWriter, public testing::WithParamInterface<int> {
 protected:
  struct Act {
    std::string path;
    std::function<void()> perform;
  };

  SeededOtherWriter() {
    options.jobs = 1;
    options.progress = [this](const Progress&) {
      step();
      return true;
    };
  }

  void fix() {
    const Plan planned = plan();
    repair::apply(detail::Access::data(planned).plan, site());
  }
  void take_back() { repair::undo(site(), "", random_() % 2 == 0); }

  /// Runs `job` once for each of its steps, from the state that `prepare` makes.
  void at_each_step(const std::function<void()>& prepare, const std::function<void()>& job,
                    const std::function<void(const std::string& code, const Act& act)>& judge) {
    for (int moment = 0; !HasFailure(); ++moment) {
      act_.reset();
      reset();
      prepare();
      const std::vector<Act> all = acts();
      const std::size_t chosen = random_() % all.size();
      SCOPED_TRACE(fmt::format("act {} at step {}", chosen, moment));
      act_ = all[chosen];
      steps_left_ = moment;
      const std::string code = code_thrown_by(job);
      if (steps_left_ >= 0) {
        EXPECT_GT(moment, 20);
        return;
      }
      EXPECT_THAT(code, testing::AnyOf("", "changed"));
      EXPECT_EQ(state_of(act_->path), as_written_) << "the other writer's work on " << act_->path << " was lost";
      for (const auto& [path, state] : mac.snapshot()) EXPECT_THAT(path, Not(HasSubstr(".rpathfix-")));
      judge(code, *act_);
    }
  }

  std::string state_of(const std::string& path) const { return mac.snapshot()[path]; }

  /// Whether the other writer came before the backups were complete.
  bool came_early = false;

 private:
  std::vector<Act> acts() const {
    const Spec sound = {.needs = {{"@rpath/libbar.dylib"}}, .rpaths = {"@loader_path/../lib"}, .exports = {"_newer"}};
    const std::string cached = base_prefix + "/pkgs/foo-1.0-h0_0/lib/libfoo.1.dylib";
    return {
        {tool, [=, this] { record_update("tool", env.program("tool", sound)); }},
        {tool, [=, this] { write_file(mac.at(tool), link_program(sound)); }},
        {tool, [this] { mac.remove(tool); }},
        {library, [this] { record_update("foo", env.dylib("libfoo.1.dylib", {.exports = {"_foo", "_newer"}})); }},
        {library, [=, this] { mac.hard_link(library, cached); }},
        {alias, [this] { record_update("liblapack", env.link("liblapack.3.dylib", "libopenblas.0.dylib")); }},
        {alias, [this] { env.link("liblapack.3.dylib", "libblas.3.dylib"); }},
        {openblas, [this] { mac.remove(openblas); }},
    };
  }

  void step() {
    if (!act_ || steps_left_-- != 0) return;
    came_early = !std::filesystem::exists(mac.at(base_prefix + "/conda-meta/rpathfix/pending/backups")) &&
                 !std::filesystem::exists(mac.at(base_prefix + "/conda-meta/rpathfix/applied/1"));
    act_->perform();
    as_written_ = state_of(act_->path);
  }

  journal::Site site() { return {.sysroot = fs::Sysroot(mac.root()), .prefix = base_prefix, .writer = &writer_}; }

  std::mt19937 random_{static_cast<std::mt19937::result_type>(GetParam())};
  WatchedWriter writer_{mac, [this](const WriteStep&) { step(); }};
  std::optional<Act> act_;
  int steps_left_ = 0;
  std::string as_written_;
};

TEST_P(SeededOtherWriter, LosesNothingAtAnyStepOfFixOrOfTheUndoThatFollows) {
  std::map<std::string, std::string> before;
  at_each_step([&] { before = mac.snapshot(); }, [&] { fix(); },
               [&](const std::string& code, const Act& act) {
                 if (code.empty() && came_early && act.path == openblas) {
                   EXPECT_EQ(state_of(alias), before[alias]) << "it was pointed at a file that had gone";
                 }
                 const std::string theirs = state_of(act.path);
                 if (code.empty()) undo_skipping_changed(options);
                 for (const std::string& path : {tool, library, alias}) {
                   EXPECT_EQ(state_of(path), path == act.path ? theirs : before[path]) << path;
                 }
               });
}

TEST_P(SeededOtherWriter, LosesNothingAtAnyStepOfUndo) {
  std::map<std::string, std::string> broken;
  std::map<std::string, std::string> repaired;
  const auto prepare = [&] {
    broken = mac.snapshot();
    fix();
    repaired = mac.snapshot();
  };
  at_each_step(
      prepare, [&] { take_back(); },
      [&](const std::string& code, const Act& act) {
        for (const std::string& path : {tool, library, alias}) {
          if (path == act.path) continue;
          EXPECT_EQ(state_of(path), (code.empty() ? broken : repaired)[path]) << path;
        }
      });
}

INSTANTIATE_TEST_SUITE_P(Seeds, SeededOtherWriter, testing::Range(0, 8));

}  // namespace
}  // namespace rpathfix::test
