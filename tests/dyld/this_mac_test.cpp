// Compares our messages with those of the loader that runs this test. It is compiled everywhere and skipped off a Mac.
#include <dlfcn.h>

#include <filesystem>

#include "dyld/mac.h"
#include "dyld/this_mac.h"
#include "fs/disk_view.h"
#include "support/run.h"

namespace rpathfix::test {
namespace {

#ifdef __aarch64__
const std::string native_arch = "arm64";
const std::string foreign_arch = "x86_64";
#else
const std::string native_arch = "x86_64";
const std::string foreign_arch = "arm64";
#endif

/// With "PID" for each process number, and no final newline.
std::string without_pids(std::string printed) {
  for (std::size_t at = printed.find("dyld["); at != std::string::npos; at = printed.find("dyld[", at + 1)) {
    printed.replace(at + 5, printed.find(']', at) - at - 5, "PID");
  }
  if (printed.ends_with('\n')) printed.pop_back();
  return printed;
}

class ThisMac : public MacTest {
 public:
  void SetUp() override {
#ifndef __APPLE__
    GTEST_SKIP() << "there is no dyld here to compare with";
#endif
  }

  static Spec native(Spec spec) {
    spec.arch = native_arch;
    return spec;
  }

  std::string real(const std::string& path) const { return std::filesystem::weakly_canonical(at(path)); }

  dyld::Process simulate(const std::string& program, const Variables& variables = {}) const {
    const dyld::ThisMac mac = dyld::this_mac();
    const dyld::Settings here = {.macos = mac.macos.value(),
                                 .variables = variables,
                                 .cwd = std::filesystem::current_path(),
                                 .ask_this_mac = true,
                                 .is_haswell = mac.is_haswell};
    return dyld::Process::launch(disk_, store_, here, program);
  }

  /// Runs the program with these variables and no others.
  void expect_same_launch(const Spec& spec, const Variables& variables = {}) const {
    const std::string path = real(program(native(spec)));
    Strings words = {"/usr/bin/env", "-i"};
    for (const auto& [name, value] : variables) words.push_back(name + "=" + value);
    words.push_back(path);
    const Ran ran = run(words);
    const dyld::Process ours = simulate(path, variables);
    EXPECT_EQ(ours.trace().loads, ran.status == 0);
    EXPECT_EQ(ours.message(), without_pids(ran.err));
  }

 private:
  fs::Disk disk_{fs::disk_view(fs::Sysroot())};
  dyld::ImageStore store_;
};

TEST_F(ThisMac, AProgramThatLoads) {
  dylib("/app/lib/libfoo.dylib", native({.exports = {"_f"}}));
  expect_same_launch({.needs = {{foo, {"_f"}}}, .rpaths = {"@loader_path/../lib"}});
}

TEST_F(ThisMac, TheStackOfRpaths) {
  dylib("/app/lib/libfoo.dylib", native({.needs = {{bar}}, .rpaths = {"@loader_path/deep", "/nowhere"}}));
  expect_same_launch({.needs = {{foo}}, .rpaths = {"@executable_path/../lib"}});
}

TEST_F(ThisMac, NowhereToLook) { expect_same_launch({.needs = {{foo, {"_f"}}}, .sdk = "14.0"}); }

TEST_F(ThisMac, VariablesAndFrameworks) {
  expect_same_launch({.needs = {{"/nowhere/Foo.framework/Foo"}}},
                     {{"DYLD_FRAMEWORK_PATH", "/first:/second/"}, {"DYLD_FALLBACK_FRAMEWORK_PATH", "/last"}});
}

TEST_F(ThisMac, RefusedFiles) {
  dylib("/app/bin/a/libfoo.dylib", {.arch = foreign_arch});
  write("/app/bin/b/libfoo.dylib", std::string(5000, 'x'));
  folder("/app/bin/c/libfoo.dylib");
  bundle("/app/bin/d/libfoo.dylib", native({}));
  expect_same_launch(
      {.needs = {{foo}}, .rpaths = {"@loader_path/a", "@loader_path/b", "@loader_path/c", "@loader_path/d"}});
}

TEST_F(ThisMac, DuplicateRpaths) {
  dylib("/app/bin/libfoo.dylib", native({.rpaths = {"/a", "/a"}, .sdk = "0.0"}));
  expect_same_launch({.needs = {{"@loader_path/libfoo.dylib"}}});
}

TEST_F(ThisMac, TwoFailures) {
  dylib("/app/bin/a", native({.needs = {{foo}}}));
  dylib("/app/bin/b", native({.needs = {{bar}}}));
  expect_same_launch({.needs = {{"@loader_path/a"}, {"@loader_path/b"}}});
}

TEST_F(ThisMac, AMissingSymbol) {
  dylib("/app/bin/libfoo.dylib", native({}));
  expect_same_launch({.needs = {{"@loader_path/libfoo.dylib", {"_f"}}}});
}

// A flat symbol's message does not depend on the host, so this process can stand in for the simulated one.
TEST_F(ThisMac, AFlatSymbolInADlopen) {
  const std::string module = real(bundle("/x.so", native({.flat = {"_PyGone"}})));
  const std::string host = real(program(native({})));
  ASSERT_EQ(::dlopen(module.c_str(), RTLD_NOW), nullptr);
  const std::string theirs = ::dlerror();
  EXPECT_EQ(simulate(host).dlopen(module).message(), theirs);
}

}  // namespace
}  // namespace rpathfix::test
