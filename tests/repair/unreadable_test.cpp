// What may not be read is a finding. A read that fails tells nothing, and ends the job.

#include <functional>
#include <utility>

#include "base/fail.h"
#include "diagnose/diagnosis.h"
#include "diagnose/finding_writer.h"
#include "diagnose/investigation.h"
#include "diagnose/rule.h"
#include "fs/disk_view.h"
#include "repair/fixability.h"
#include "repair/repairs.h"
#include "support/errors.h"
#include "support/unprivileged.h"

namespace rpathfix::test {
namespace {

class Unreadable : public Repairs {
 protected:
  Unreadable() {
    env.package("foo", {library}, {.cached = true});
    mac.write(library, mac.read(library), 0755);
    env.module("m", needs_foo);
  }

  const std::string library = env.dylib("libfoo.1.dylib", has_foo);
};

TEST_F(Unreadable, ALibraryIsToldAsSuchAndTheOtherRepairsAreMade) {
  const std::string module = scipy_over_a_dangling_link();
  mac.chmod(library, 0);
  const Unprivileged user(mac);
  const Plan planned = plan(true);
  rpathfix::apply(planned);
  EXPECT_TRUE(loads(module));

  const Finding finding = only("error[damaged-file]");
  EXPECT_THAT(finding.message(), HasSubstr("permission denied"));
  EXPECT_THAT(words_of(finding), Not(HasSubstr("download")));
  EXPECT_EQ(finding.fix(), "none");
  EXPECT_THAT(commands_of(finding), ElementsAre("chmod u+rx " + library));
  mac.chmod(library, 0500);
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(Unreadable, TheFolderThatIsClosedIsNamed) {
  const std::string inner = env.dylib("private/deep/libbar.dylib");
  env.package("bar", {inner}, {.cached = true});
  env.module("n", {.needs = {{inner}}});
  mac.chmod(env.lib + "/private", 0);
  const Unprivileged user(mac);
  const Report report = check();
  ASSERT_THAT(labels_of(report.findings()), ElementsAre("error[damaged-file]", "warning[damaged-file]"));
  for (const Finding& finding : report.findings()) {
    EXPECT_THAT(finding.message(), HasSubstr("permission denied"));
    EXPECT_THAT(commands_of(finding), ElementsAre("chmod u+rx " + env.lib + "/private"));
  }
  EXPECT_THAT(paths_in(plan(true)), IsEmpty());
}

TEST_F(Unreadable, SudoIsOfferedInTheEnvironmentAndNotForSomeoneElsesHome) {
  if (!is_root()) GTEST_SKIP() << "only root can give a file away";
  env.module("n", {.needs = {{mac.write("/Users/b/lib/libbar.dylib", "")}}});
  const Unprivileged user(mac, {mac.chmod(library, 0700), mac.chmod("/Users/b", 0700)});
  const Report report = check();
  ASSERT_EQ(report.findings().size(), 2U);
  EXPECT_THAT(commands_of(report.findings()[0]), ElementsAre("sudo chmod a+rx " + library));
  EXPECT_THAT(commands_of(report.findings()[1]), IsEmpty());
}

TEST_F(Unreadable, AnUnreadableCachedCopyIsOnlyOfNoUse) {
  mac.remove(library);
  mac.chmod(base_prefix + "/pkgs/foo-1.0-h0_0/lib/libfoo.1.dylib", 0);
  const Unprivileged user(mac);
  EXPECT_EQ(only("error[missing-file]").fix(), "none");
}

/// Calls back before each call of a view, and each read of a file that it opened.
class HookedView final : public fs::FileView {
 public:
  using Hook = std::function<void(const std::string& path)>;
  HookedView(const Scratch& mac, Hook before)
      : view_(fs::disk_view(fs::Sysroot(mac.root()))), before_(std::move(before)) {}

  fs::OrErrno<fs::Stat> lstat(const std::string& path) const override { return view_->lstat(told(path)); }
  fs::OrErrno<std::string> readlink(const std::string& path) const override { return view_->readlink(told(path)); }
  fs::OrErrno<std::vector<fs::Entry>> list(const std::string& path) const override { return view_->list(told(path)); }
  fs::OrErrno<SourcePtr> open(const std::string& path) const override {
    const fs::OrErrno<SourcePtr> file = view_->open(told(path));
    return {file ? std::make_shared<File>(file.value, [this, path] { before_(path); }) : nullptr, file.error};
  }

 private:
  struct File final : Source {
    File(SourcePtr opened, std::function<void()> hook) : file(std::move(opened)), before(std::move(hook)) {}
    std::uint64_t size() const override { return file->size(); }
    void fill(std::uint64_t offset, std::span<char> into) const override {
      before();
      file->read_into(offset, into);
    }
    SourcePtr file;
    std::function<void()> before;
  };

  std::string told(const std::string& path) const {
    before_(path);
    return path;
  }

  std::shared_ptr<const fs::FileView> view_;
  Hook before_;
};

class FailedRead : public Repairs {
 protected:
  /// All that a check does. Returns the rules of its findings.
  std::vector<std::string_view> check_with(const HookedView::Hook& before) const {
    scan::Setup setup{.jobs = 1};
    setup.dyld.macos = Version::of(14, 0);
    setup.dyld.check_symbols = setup.dyld.check_signatures = true;
    const auto machine = std::make_shared<scan::Machine>(std::make_shared<HookedView>(mac, before), setup);
    diagnose::Diagnosis diagnosis = diagnose::diagnose(std::make_shared<scan::ActivatedEnv>(machine, base_prefix), {});
    repair::fixability_of(diagnosis);
    std::vector<std::string_view> rules;
    for (diagnose::Finding& finding : diagnosis.findings) {
      diagnose::investigate(*diagnosis.env, finding);
      diagnose::describe(*diagnosis.env, finding);
      rules.push_back(finding.rule->name);
    }
    return rules;
  }
};

TEST_F(FailedRead, IsNeverPassedOver) {
  scipy_over_a_dangling_link();
  env.package("foo", {env.dylib("libfoo.1.dylib", has_foo)}, {.cached = true});
  tamper(env.lib + "/libfoo.1.dylib", "_foo");
  env.program("tool", needs_foo);

  int reads = 0;
  ASSERT_THAT(check_with([&](const std::string&) { ++reads; }), Not(IsEmpty()));
  for (int failing = 0; failing < reads; ++failing) {
    int read = 0;
    std::string failed;
    const auto fail_once = [&](const std::string& path) {
      if (read++ == failing) fail(errc::io, "cannot read {}", failed = path);
    };
    ASSERT_EQ(code_thrown_by([&] { check_with(fail_once); }), "io") << "read " << failing << ", of " << failed;
  }
}

TEST_F(FailedRead, AFileThatIsReplacedMeanwhileIsNotCalledDamaged) {
  const std::string library = env.dylib("libfoo.1.dylib", has_foo);
  const std::string first = mac.read(library);
  const std::string second = link_dylib({.id = "@rpath/libfoo.1.dylib", .exports = {"_bar", "_foo"}});
  env.module("m", needs_foo);
  int reads = 0;
  check_with([&](const std::string& path) { reads += path == library ? 1 : 0; });

  int refusals = 0;
  for (int moment = 0; moment < reads; ++moment) {
    mac.write(library, first, 0755);
    int read = 0;
    const auto reinstall = [&](const std::string& path) {
      if (path == library && read++ == moment) mac.write(library, second, 0755);
    };
    const std::string code = code_thrown_by([&] { EXPECT_THAT(check_with(reinstall), IsEmpty()) << moment; });
    EXPECT_THAT(code, testing::AnyOf("", "changed"));
    refusals += code.empty() ? 0 : 1;
  }
  EXPECT_GT(refusals, 0);
}

}  // namespace
}  // namespace rpathfix::test
