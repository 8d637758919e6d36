#include "env/places/area.h"
#include "env/fixture.h"

namespace rpathfix::env {
namespace {

class AreaTest : public CondaTest {
 protected:
  Area area(const std::string& relative, const std::string& prefix = base) {
    return area_of(disk(), prefix, prefix + "/" + relative);
  }
};

TEST_F(AreaTest, TheClientsFoldersAreKnownByNameAtTheTopAlone) {
  EXPECT_EQ(area("pkgs/a-1-0/lib/x"), Area::package_cache);
  EXPECT_EQ(area("ENVS/half-made/lib/x"), Area::nested_environment);
  EXPECT_EQ(area("conda-meta/history"), Area::records);
  EXPECT_EQ(area("conda-bld/work/x"), Area::work_folder);
  mac.folder(site + "/gym/envs");
  EXPECT_EQ(area_of(disk(), base, site + "/gym/envs/x.so"), Area::own);
  EXPECT_EQ(area("envs/x.so", site + "/gym"), Area::own);
  EXPECT_EQ(area_of(disk(), base, base + "-new/lib/x"), Area::outside);
}

TEST_F(AreaTest, AnEnvironmentOrAnExtractedPackageIsKnownAtAnyDepth) {
  mac.write(base + "/share/tool/venv/pyvenv.cfg", "");
  mac.write(base + "/var/a-1-0/info/repodata_record.json", "{}");
  mac.write(base + "/share/info/index.json", "{}");
  make_environment(base + "/conda-bld/host");
  EXPECT_EQ(area("share/tool/venv/lib/x"), Area::nested_environment);
  EXPECT_EQ(area("conda-bld/host/lib/x"), Area::nested_environment);
  EXPECT_EQ(area("var/a-1-0/lib/x"), Area::package_cache);
  EXPECT_EQ(area("share/info/x"), Area::own);
  EXPECT_EQ(environment_holding(disk(), base + "/var/a-1-0/lib/x"), std::nullopt);
  EXPECT_TRUE(is_in_package_cache(disk(), base + "/var/a-1-0/lib/x"));
  for (const char* name : {"", "libfoo.dylib", "@rpath/libfoo.dylib"})
    EXPECT_FALSE(is_in_package_cache(disk(), name)) << name;
}

TEST_F(AreaTest, ACacheBehindALinkIsStillTheCache) {
  const std::string prefix = make_environment("/e");
  mac.folder("/e/store");
  mac.symlink("/e/pkgs", "store");
  EXPECT_EQ(area("store/x", prefix), Area::package_cache);
}

}  // namespace

}  // namespace rpathfix::env
