// A repair is proved for the whole run, and for the other environments that rely on the repaired ones.

#include "repair/repairs.h"

namespace rpathfix::test {
namespace {

class DependantEnvs : public Repairs {
 protected:
  /// Base's libfoo has been replaced by one with `_new` alone. Restoring it mends base, and breaks who needs `_new`.
  void replace_libfoo() const {
    env.package("foo", {env.dylib("libfoo.1.dylib", has_foo)}, {.cached = true});
    env.module("m", needs_foo);
    env.dylib("libfoo.1.dylib", {.exports = {"_new"}});
  }

  std::string venv_module(const std::string& venv, const Spec& spec) const {
    mac.write(venv + "/pyvenv.cfg", "home = " + base_prefix + "/bin\n");
    mac.symlink(venv + "/bin/python", env.python);
    return mac.write(venv + "/lib/python3.9/site-packages/v.cpython-39-darwin.so", link_bundle(spec));
  }

  void expect_spared(const std::string& dependant) const {
    const Plan planned = plan(true);
    EXPECT_THAT(paths_in(planned), IsEmpty());
    ASSERT_THAT(labels_of(planned.remaining()), ElementsAre("error[missing-symbol]"));
    EXPECT_EQ(planned.remaining().front().fix(), "none");
    EXPECT_THAT(words_of(planned.remaining().front()), HasSubstr(dependant));
  }

  void choose_all() {
    options.prefix.clear();
    options.all_envs = true;
  }

  const std::string library = env.lib + "/libfoo.1.dylib";
  const Spec needs_new = {.needs = {{"@rpath/libfoo.1.dylib", {"_new"}}}};
};

TEST_F(DependantEnvs, AnotherEnvironmentIsSparedWhetherOrNotItIsInTheRun) {
  replace_libfoo();
  const Env other(mac, base_prefix + "/envs/other");
  const std::string tool = other.program("tool", {.needs = {{library, {"_new"}}}});
  expect_spared(tool);
  choose_all();
  expect_spared(tool);
}

TEST_F(DependantEnvs, AVenvIsSparedWhereverItCanBeFound) {
  replace_libfoo();
  options.cwd = mac.folder("/work/project/src");
  options.variables["VIRTUAL_ENV"] = "/odd/active";
  mac.write(user_home + "/Library/Jupyter/kernels/k/kernel.json", R"({"argv": ["/odd/kernel/bin/python"]})");
  for (const std::string& venv : Paths{"/odd/active", "/odd/kernel", "/work/project/.venv",
                                       user_home + "/.virtualenvs/a", base_prefix + "/envs/venv"}) {
    SCOPED_TRACE(venv);
    expect_spared(venv_module(venv, needs_new));
    mac.remove(venv);
  }
  EXPECT_THAT(repair(), ElementsAre(library));
}

TEST_F(DependantEnvs, ADependantThatIsNotHarmedIsNamedInThePlan) {
  replace_libfoo();
  const std::string module = venv_module(user_home + "/.venv", needs_foo);
  const Env stranger(mac, base_prefix + "/envs/stranger");
  EXPECT_THAT(to_text(plan()), AllOf(HasSubstr(user_home + "/.venv"), Not(HasSubstr("stranger"))));
  repair();
  options.prefix.clear();
  EXPECT_TRUE(loads(module));
}

TEST_F(DependantEnvs, OneThatFailsAlreadyHasNoVeto) {
  replace_libfoo();
  mac.remove(library);
  venv_module(user_home + "/.venv", needs_new);
  EXPECT_THAT(repair(), ElementsAre(library));
}

TEST_F(DependantEnvs, ANewFileMustNotComeAheadOfTheirOwn) {
  replace_libfoo();
  mac.remove(library);
  const Env other(mac, base_prefix + "/envs/other");
  other.dylib("libfoo.1.dylib", {.exports = {"_new"}});
  other.program("tool", {.needs = needs_new.needs, .rpaths = {env.lib, other.lib}});
  EXPECT_THAT(paths_in(plan()), IsEmpty());
}

TEST_F(DependantEnvs, OneRepairThatMendsTwoEnvironmentsLeavesNothing) {
  replace_libfoo();
  const Env earlier(mac, user_home + "/a");
  earlier.program("tool", {.needs = {{library, {"_foo"}}}});
  choose_all();
  EXPECT_THAT(plan().remaining(), IsEmpty());
  EXPECT_THAT(repair(), ElementsAre(library));
}

TEST_F(DependantEnvs, WhatOneRepairMakesPossibleInAnotherIsDoneInTheSameRun) {
  replace_libfoo();
  const Env earlier(mac, user_home + "/a");
  earlier.module("m", needs_foo);
  choose_all();
  EXPECT_THAT(repair(true), ElementsAre(earlier.lib + "/libfoo.1.dylib", library));
}

TEST_F(DependantEnvs, WhatRemainsIsNotPromisedARepairThatWasRefused) {
  replace_libfoo();
  env.module("n", needs_new);
  const Plan planned = plan(false, {env.site + "/m.cpython-39-darwin.so"});
  EXPECT_THAT(paths_in(planned), IsEmpty());
  EXPECT_EQ(planned.remaining().at(0).fix(), "none");
}

}  // namespace
}  // namespace rpathfix::test
