#include "dyld/checks/slice_choice.h"
#include "dyld/mac.h"
#include "dyld/profile.h"
#include "fs/disk_view.h"
#include "scan/hosts/python.h"
#include "support/real_env.h"

namespace rpathfix::test {
namespace {

class RealEnvironment : public testing::TestWithParam<const char*> {};

/// Every program is launched, and python opens everything else. Installing from another system leaves stale
/// signatures, so those are not checked.
TEST_P(RealEnvironment, LoadsOnEveryRelease) {
  const std::optional<std::string> sysroot = real_sysroot(GetParam());
  if (!sysroot) GTEST_SKIP() << "the environment is not installed";
  const fs::Disk disk(fs::disk_view(fs::Sysroot(*sysroot)));
  const dyld::ImageStore store;
  const Strings files = real_images(*sysroot);
  ASSERT_GT(files.size(), 50);

  for (const Version macos : dyld::Profile::releases()) {
    const dyld::Settings settings = {
        .macos = macos, .check_signatures = false, .interpreter = &scan::python::interpreter};
    const dyld::Process python = dyld::Process::launch(disk, store, settings, real_prefix + "/bin/python");
    for (const std::string& file : files) {
      const macho::Slice* slice = dyld::choose_slice(store.get(disk, file).image(), python.trace().arch);
      if (slice == nullptr) continue;
      const bool is_program = slice->layout.file_type == macho::FileType::execute;
      const dyld::Process process =
          is_program ? dyld::Process::launch(disk, store, settings, file) : python.dlopen(file);
      EXPECT_TRUE(process.trace().failures.empty()) << macos.str() << ' ' << file << '\n' << process.message();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Conda, RealEnvironment, testing::Values("python", "python-intel", "numpy", "pandas"));

}  // namespace
}  // namespace rpathfix::test
