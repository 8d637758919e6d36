// Environments that micromamba installed from conda-forge's packages for macOS.

#include <gmock/gmock.h>

#include "base/digest.h"
#include "base/path.h"
#include "env/environment.h"
#include "fs/disk_view.h"
#include "package/library_table.h"
#include "support/real_env.h"

namespace rpathfix::env {
namespace {

class RealEnvironmentTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    sysroot = test::real_sysroot(GetParam()).value_or("");
    if (sysroot.empty()) GTEST_SKIP() << "./dev test installs the real environments";
    disk.emplace(fs::disk_view(fs::Sysroot(sysroot)));
    real.emplace(*disk, test::real_prefix);
  }

  std::string sysroot;
  std::optional<fs::Disk> disk;
  std::optional<Environment> real;
};

TEST_P(RealEnvironmentTest, IsDescribed) {
  EXPECT_EQ(real->client(), Client::micromamba);
  EXPECT_EQ(real->packages().find("python")->subdir, GetParam() == "python-intel" ? "osx-64" : "osx-arm64");
  EXPECT_EQ(real->python(), test::real_prefix + "/bin/python" + real->python_version());
  EXPECT_EQ(real->site_packages().size(), 1U);
  EXPECT_THAT(real->former_prefixes().folders, testing::IsEmpty());
  EXPECT_TRUE(real->packages().unreadable().empty());

  const std::vector<PackageChange>& added = real->history().revisions().at(0).changes;
  EXPECT_EQ(added.size(), real->packages().all().size());
  for (const PackageChange& change : added) {
    const Package* package = real->packages().find(change.name);
    ASSERT_NE(package, nullptr) << change.name;
    EXPECT_EQ(package->version, change.new_version);
    EXPECT_EQ(package->channel, change.new_channel);
  }
}

TEST_P(RealEnvironmentTest, EachImageHasOneOwnerThatKnowsItsHash) {
  const std::vector<std::string> images = test::real_images(sysroot);
  ASSERT_GT(images.size(), 20U);
  for (const std::string& image : images) {
    const std::vector<Owner> owners = real->packages().owners(image);
    ASSERT_EQ(owners.size(), 1U) << image;
    const RecordedFile& file = owners.front().file;
    const SourcePtr bytes = disk->content(image);
    // A client may sign a file that holds the prefix after it has hashed it.
    if (bytes->read(0, bytes->size()).find(test::real_prefix) != std::string::npos) {
      EXPECT_NE(file.expected_sha256(), file.sha256) << image;
    } else {
      EXPECT_EQ(file.expected_sha256(), sha256_hex(*bytes)) << image;
    }
  }
}

TEST_P(RealEnvironmentTest, TheTableOfProvidersNamesTheOwnerOrAPackageThatBringsIt) {
  const Packages& packages = real->packages();
  int known = 0;
  for (const fs::Entry& entry : disk->list(test::real_prefix + "/lib")) {
    const std::optional<package::Provider> provider = package::known_provider(entry.name);
    if (!provider || !entry.name.ends_with(".dylib")) continue;
    ++known;
    const Package* owner = packages.owner(path::join(test::real_prefix + "/lib", entry.name));
    const Package* named = packages.find(provider->package);
    ASSERT_NE(owner, nullptr) << entry.name;
    EXPECT_TRUE(named != nullptr && (named == owner || packages.depends_on(*named, *owner)))
        << entry.name << " is in " << owner->name << ", not " << provider->package;
  }
  EXPECT_GT(known, 10);
}

INSTANTIATE_TEST_SUITE_P(All, RealEnvironmentTest, testing::Values("numpy", "pandas", "python-intel"));

}  // namespace
}  // namespace rpathfix::env
