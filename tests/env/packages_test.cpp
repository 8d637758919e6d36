#include "env/records/packages.h"

#include <sys/stat.h>

#include <fmt/format.h>

#include "base/limits.h"
#include "base/parallel.h"
#include "env/fixture.h"

namespace rpathfix::env {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class PackagesTest : public CondaTest {
 protected:
  const Packages& packages() { return environment().packages(); }

  std::vector<std::string> owners_of(const std::string& path) {
    std::vector<std::string> names;
    for (const Owner& owner : packages().owners(path)) names.push_back(owner.package->name);
    return names;
  }
  std::vector<std::string> paths_of(const std::string& name) {
    std::vector<std::string> paths;
    const Packages& installed = packages();
    for (const ListedFile file : installed.files(*installed.find(name))) paths.emplace_back(file.path);
    return paths;
  }
};

TEST_F(PackagesTest, ReadsCondasRecord) {
  record("libfoo", R"("channel": "https://example.org/conda-forge/osx-arm64", "depends": ["libcxx >=12", "zlib"],
      "link": {"source": "/pkgs/libfoo", "type": 1}, "files": ["lib/libfoo.dylib"],
      "paths_data": {"paths": [{"_path": "lib/libfoo.dylib", "path_type": "hardlink", "sha256": "AA",
        "sha256_in_prefix": "bb", "size_in_bytes": 7, "prefix_placeholder": "/placehold", "file_mode": "binary"}]})");
  const Owner owner = packages().owners(base + "/lib/libfoo.dylib").at(0);
  EXPECT_THAT(owner.file, FieldsAre("lib/libfoo.dylib", RecordedFile::Type::file, "aa", "bb", "/placehold",
                                    RecordedFile::Mode::binary));
  EXPECT_EQ(owner.file.expected_sha256(), "bb");
  EXPECT_EQ(owner.package->channel, "conda-forge");
  EXPECT_THAT(owner.package->depends, ElementsAre("libcxx", "zlib"));
  EXPECT_EQ(owner.package->spec_for("libcxx"), "libcxx >=12");
  EXPECT_THAT(owner.package->cache_folders, ElementsAre("/pkgs/libfoo"));
}

TEST_F(PackagesTest, MicromambasBareChannelTakesItsUrlAndItsLinksHaveNoHash) {
  record("a", R"("channel": "team", "url": "https://example.org/t/SECRET/team/osx-arm64/a-1.0-h0_0.conda",
      "paths_data": {"paths": [{"_path": "lib/a", "path_type": "softlink", "sha256_in_prefix": "bb"}]})");
  const Owner owner = packages().owners(base + "/lib/a").at(0);
  EXPECT_EQ(owner.package->channel_argument, "https://example.org/team");
  EXPECT_EQ(owner.file.type, RecordedFile::Type::link);
  EXPECT_EQ(owner.file.expected_sha256(), "");
}

TEST_F(PackagesTest, PixisClobberedFileBelongsWhereItLies) {
  record("a", R"("paths_data": {"paths": [{"_path": "__clobbers__/a/lib/x", "original_path": "lib/x"}]})");
  record("b", R"("paths_data": {"paths": [{"_path": "lib/x", "sha256": "aa"}]})");
  EXPECT_THAT(owners_of(base + "/lib/x"), ElementsAre("b"));
  EXPECT_EQ(packages().owners(base + "/lib/x").at(0).file.expected_sha256(), "aa");
}

TEST_F(PackagesTest, APackageIsFoundByTheNameInsideItsRecord) {
  mac.write(base + "/conda-meta/copy.json", R"({"name": "zlib", "files": []})");
  mac.write(base + "/conda-meta/other.json", R"({"name": "xz", "files": ["lib\/a"], "depends": ["bzip2"]})");
  EXPECT_NE(packages().find("zlib"), nullptr);
  EXPECT_NE(packages().find("xz"), nullptr);
  EXPECT_EQ(packages().find("bzip2"), nullptr);
}

TEST_F(PackagesTest, ReadsARecordWithFilesAlone) {
  mac.write(base + "/conda-meta/zlib-1.2.8-0.json", R"({"name": "zlib", "files": ["lib/libz.1.dylib"],
      "link": {"type": "hard-link"}, "url": "https://example.org/pkgs/free/osx-64/zlib-1.2.8-0.tar.bz2"})");
  const Package* zlib = packages().owner(base + "/lib/libz.1.dylib");
  ASSERT_NE(zlib, nullptr);
  EXPECT_EQ(zlib->channel, "pkgs/free");
  EXPECT_EQ(zlib->subdir, "osx-64");
}

TEST_F(PackagesTest, ANoarchFileHasItsInstalledPath) {
  record("six", R"("files": ["lib/python3.9/site-packages/six.py"],
      "paths_data": {"paths": [{"_path": "site-packages/six.py", "sha256": "aa"}]})");
  EXPECT_THAT(paths_of("six"), ElementsAre("lib/python3.9/site-packages/six.py"));
  EXPECT_EQ(packages().owners(site + "/six.py").at(0).file.sha256, "aa");
}

TEST_F(PackagesTest, APathMayHaveSeveralOwners) {
  wheel("a", "m.so,,\n");
  record("c", R"("files": ["lib/python3.9/site-packages/m.so"])");
  record("b", R"("files": ["./lib//python3.9/site-packages/m.so"])");
  EXPECT_THAT(owners_of(site + "/m.so"), ElementsAre("b", "c", "a"));
  EXPECT_EQ(packages().with_leaf("M.so").size(), 3U);
}

TEST_F(PackagesTest, ALinkAndItsTargetHaveTheirOwnOwners) {
  record("libblas", R"("files": ["lib/libblas.dylib"])");
  record("libopenblas", R"("files": ["lib/libopenblas.dylib"])");
  mac.symlink(base + "/lib/libblas.dylib", "libopenblas.dylib");
  mac.folder(base + "/bin");
  EXPECT_THAT(owners_of(base + "/bin/../LIB/libBLAS.dylib"), ElementsAre("libblas"));
  EXPECT_THAT(owners_of("/usr/lib/libblas.dylib"), IsEmpty());
}

TEST_F(PackagesTest, AFileInstalledThroughALinkToAFolderIsOwnedUnderBothNames) {
  record("a", R"("files": ["lib64/liba.dylib"])");
  mac.symlink(base + "/lib64", "lib");
  EXPECT_THAT(owners_of(mac.write(base + "/lib/liba.dylib", "")), ElementsAre("a"));
  EXPECT_THAT(owners_of(base + "/lib64/liba.dylib"), ElementsAre("a"));
  EXPECT_THAT(owners_of(base + "/other/liba.dylib"), IsEmpty());
}

TEST_F(PackagesTest, FindsAPathThatIsWrittenWithEscapes) {
  record("a", R"("files": ["lib\/caf\u00e9.dylib"])");
  EXPECT_THAT(owners_of(base + "/lib/café.dylib"), ElementsAre("a"));
}

TEST_F(PackagesTest, ReadsAWheel) {
  // The hash is that of an empty file.
  const std::string folder =
      wheel("scikit_learn",
            "\"sk/a,b.so\",sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU,0\r\n../../../bin/sk,,\r\n", "uv");
  mac.write(folder + "/METADATA",
            "Name: scikit-learn\nVersion: 2.0\nRequires-Dist: numpy>=1\n"
            "Requires-Dist: pytest; extra == 'test'\n\nName: not this\n");
  const Owner owner = packages().owners(site + "/sk/a,b.so").at(0);
  EXPECT_EQ(owner.file.sha256, sha256_of(""));
  EXPECT_EQ(owner.package->installer, Installer::uv);
  EXPECT_THAT(owner.package->depends, ElementsAre("numpy"));
  EXPECT_THAT(owners_of(base + "/bin/sk"), ElementsAre("scikit-learn"));
  EXPECT_NE(packages().find("Scikit.Learn"), nullptr);
}

TEST_F(PackagesTest, ReadsWhatOldPipBuiltFromSource) {
  mac.write(site + "/mysqlclient-1.3.7-py3.9.egg-info/installed-files.txt", "../_mysql.so\n../../../../../x\n");
  mac.write(site + "/other-1.0-py3.9.egg-info/PKG-INFO", "Name: other\n");
  EXPECT_THAT(paths_of("mysqlclient"), ElementsAre("lib/python3.9/site-packages/_mysql.so"));
  EXPECT_EQ(packages().owner(site + "/_mysql.so")->version, "1.3.7");
  EXPECT_EQ(packages().all().size(), 1U);
}

TEST_F(PackagesTest, ADistInfoIsCondasUntilPipReplacesIt) {
  wheel("new", "n.so,,\n", "conda");
  wheel("old", "m.so,,\n");
  record("py-old", fmt::format(R"("paths_data": {{"paths": [{}]}})",
                               file_entry("lib/python3.9/site-packages/old-2.0.dist-info/RECORD", "m.so,,\n")));
  EXPECT_EQ(packages().all().size(), 1U);
  wheel("old", "m.so,,1\n");
  EXPECT_THAT(owners_of(site + "/m.so"), ElementsAre("old"));
}

TEST_F(PackagesTest, FollowsDependenciesThroughACycle) {
  record("a", R"("depends": ["conda-forge::b >=1"])");
  record("b", R"("depends": ["a", "c=1.0", "__osx >=11"])");
  record("c");
  record("d");
  const Packages& installed = packages();
  EXPECT_TRUE(installed.depends_on(*installed.find("a"), *installed.find("c")));
  EXPECT_FALSE(installed.depends_on(*installed.find("a"), *installed.find("d")));
}

TEST_F(PackagesTest, PathsThatLeadOutOfThePrefixAreLeftOut) {
  record("a", R"("files": ["../x", "/etc/x", "lib/../../x", "", ".", "lib/x\u0000y", "lib/ok"],
      "paths_data": {"paths": [{"_path": "../y"}, {"_path": "/etc/y"}]})");
  wheel("w", "../../../../x,,\n/etc/x,,\n../../..,,\n");
  EXPECT_THAT(paths_of("a"), ElementsAre("lib/ok"));
  EXPECT_THAT(paths_of("w"), IsEmpty());
}

TEST_F(PackagesTest, ADamagedRecordHidesNoOther) {
  const std::string meta = base + "/conda-meta/";
  record("good", R"("files": ["lib/x", 7, null], "depends": {}, "paths_data": {"paths": [3, {"_path": []}]})");
  mac.write(meta + "._good-1.0-h0_0.json", "\x05\x16\x07");
  mac.write(meta + "a-1-0.json", R"({"name": "a", "files": ["lib/x")");
  mac.write(meta + "b-1-0.json", std::string(200'000, '['));
  mac.write(meta + "c-1-0.json", R"({"files": ["lib/x"]})");
  std::filesystem::resize_file(mac.at(mac.write(meta + "d-1-0.json", "")), limits::record_bytes + 1);
  ASSERT_EQ(::mkfifo(mac.at(meta + "e-1-0.json").c_str(), 0600), 0);
  mac.symlink(meta + "f-1-0.json", "f-1-0.json");

  EXPECT_THAT(owners_of(base + "/lib/x"), ElementsAre("good"));
  std::vector<std::string> reasons;
  for (const UnreadableRecord& unreadable : packages().unreadable()) reasons.push_back(unreadable.reason);
  EXPECT_THAT(reasons, ElementsAre(HasSubstr("not valid JSON"), HasSubstr("too deep"), "it names no package",
                                   HasSubstr("larger than the limit"), "it cannot be opened", "it cannot be opened"));
}

TEST_F(PackagesTest, ReadsOnlyWhatAQuestionNeeds) {
  const std::string a = record("a", R"("files": ["lib/a"])");
  const std::string b = record("b", R"("files": ["lib/b"])");
  const Packages& installed = packages();
  EXPECT_EQ(installed.owner("/usr/lib/a"), nullptr);
  EXPECT_THAT(log.opened, IsEmpty());
  EXPECT_NE(installed.find("a"), nullptr);
  EXPECT_THAT(log.opened, ElementsAre(a));

  // Any record might claim a path too, so each is skimmed, but only once.
  EXPECT_EQ(installed.owner(base + "/lib/a"), installed.find("a"));
  EXPECT_EQ(installed.owner(base + "/lib/c"), nullptr);
  EXPECT_THAT(log.opened, testing::Contains(b).Times(1));
}

TEST_F(PackagesTest, ThreadsMayShareIt) {
  for (int i = 0; i < 16; ++i) record(fmt::format("p{}", i), fmt::format(R"("files": ["lib/{}"])", i));
  const Packages& installed = packages();
  parallel_for(64, 4, [&](std::size_t i) {
    EXPECT_EQ(installed.owner(fmt::format("{}/lib/{}", base, i % 16))->name, fmt::format("p{}", i % 16));
  });
}

}  // namespace
}  // namespace rpathfix::env
