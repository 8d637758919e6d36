#include "env/records/history.h"

#include <map>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "env/settings/channel.h"

namespace rpathfix::env {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> changes_in(const Revision& revision) {
  std::vector<std::string> changes;
  changes.reserve(revision.changes.size());
  for (const PackageChange& change : revision.changes) {
    changes.push_back(fmt::format("{} {}>{}", change.name, change.old_version, change.new_version));
  }
  return changes;
}

std::string shown_command(const std::string& command) {
  return History("==> 2021-10-01 09:00:00 <==\n# cmd: " + command).revisions().at(0).command;
}

TEST(HistoryTest, NamesTheCommandThatChangedAPackage) {
  const History history(R"(==> 2021-10-01 09:00:00 <==
+defaults/osx-arm64::libffi-3.3-h0_0
==> 2021-10-31 19:10:00 <==
# cmd: /Users/a/miniforge3/bin/conda install cffi
# conda version: 4.10.3
-defaults/osx-arm64::libffi-3.3-h0_0
+conda-forge/osx-arm64::libffi-3.4.2-h1_5
+conda-forge/osx-arm64::cffi-1.15-py39_0
# update specs: ['cffi']
)");
  const Event event = history.events_of("libffi").at(0);
  EXPECT_THAT(*event.revision, testing::FieldsAre("2021-10-31", "conda install cffi", testing::SizeIs(2)));
  EXPECT_THAT(*event.change, testing::FieldsAre("libffi", "3.3", "h0_0", "pkgs/main", "3.4.2", "h1_5", "conda-forge",
                                                "defaults", "conda-forge"));
  EXPECT_TRUE(history.events_of("cffi").at(0).change->added());
  EXPECT_THAT(history.requested(), ElementsAre("cffi"));
}

TEST(HistoryTest, MicromambasReinstallIsNoChange) {
  const History history(R"(==> 2026-01-01 09:00:00 <==
+https://example.org/conda-forge/osx-arm64::lz4-c-1.9-h0_0
==> 2026-01-02 09:00:00 <==
-https://example.org/conda-forge/osx-arm64::lz4-c-1.9-h0_0
+https://example.org/conda-forge/osx-arm64::lz4-c-1.9-h0_0
)");
  EXPECT_THAT(changes_in(history.revisions().at(0)), ElementsAre("lz4-c >1.9"));
  EXPECT_THAT(history.events_of("lz4-c"), testing::SizeIs(1));
}

TEST(HistoryTest, TheBlockAfterCondasForcedReinstallIsASnapshot) {
  const History history("==> 1 <==\n+c::a-1-0\n+c::b-1-0\n+c::d-1-0\n==> 2 <==\n==> 3 <==\n+c::a-1-0\n+c::d-2-0\n");
  EXPECT_THAT(changes_in(history.revisions().at(2)), ElementsAre("b 1>", "d 1>2"));
}

TEST(HistoryTest, AnInstallAfterAnEmptyBlockRemovesNothing) {
  const History history("==> 1 <==\n+c::a-1-0\n==> 2 <==\n==> 3 <==\n+c::b-1-0\n");
  EXPECT_THAT(changes_in(history.revisions().at(2)), ElementsAre("b >1"));
}

TEST(HistoryTest, ReadsEarlyCondasBlocksWithoutSignsOrChannels) {
  const History history("==> 1 <==\r\na-1-0\r\nb-1-0\r\n==> 2 <==\r\n==> 3 <==\r\n+defaults::a-1-0\r\n");
  EXPECT_THAT(changes_in(history.revisions().at(2)), ElementsAre("b 1>"));
}

TEST(HistoryTest, SkipsWhatMakesNoSense) {
  EXPECT_THAT(History("// not relevant for pixi but for `conda run -p`").revisions(), IsEmpty());
  const History history("+c::early-1-0\n==><==\n+\n-\n+::\n#\n# cmd:\nsome words-a-b\n+c::a-1-0");
  EXPECT_THAT(changes_in(history.revisions().at(0)), ElementsAre("a >1"));
}

TEST(HistoryTest, ReplayingTheChangesGivesEachState) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  std::string text;
  std::vector<std::map<std::string, std::string>> states(1);
  for (int block = 0; block < 200; ++block) {
    const std::map<std::string, std::string> before = states.back();
    auto& after = states.emplace_back(before);
    after["python"] = "3";
    after.erase(fmt::format("p{}", random() % 6));
    after[fmt::format("p{}", random() % 6)] = std::to_string(block);
    const bool forced = random() % 4 == 0;
    text += forced ? "==> forced <==\n==> real <==\n" : "==> real <==\n";
    for (const auto& [name, version] : before) {
      if (!forced && (!after.contains(name) || after[name] != version)) {
        text += fmt::format("-c::{}-{}-0\n", name, version);
      }
    }
    for (const auto& [name, version] : after) {
      if (forced || !before.contains(name) || before.at(name) != version) {
        text += fmt::format("+c::{}-{}-0\n", name, version);
      }
    }
  }

  const History history(text);
  std::map<std::string, std::string> replayed;
  std::size_t next = 1;
  for (const Revision& revision : history.revisions()) {
    for (const PackageChange& change : revision.changes) {
      EXPECT_EQ(replayed[change.name], change.old_version);
      replayed[change.name] = change.new_version;
      if (change.removed()) replayed.erase(change.name);
    }
    if (revision.date == "real") {
      ASSERT_EQ(replayed, states.at(next++));
    }
  }
  EXPECT_EQ(next, states.size());
}

TEST(HistoryTest, CutsTheProgramToItsName) {
  EXPECT_EQ(shown_command("/Users/a b/mini/bin/conda install x"), "conda install x");
  EXPECT_EQ(shown_command("/opt/c/lib/python3.9/site-packages/conda/__main__.py update x"), "conda update x");
  EXPECT_EQ(shown_command("/opt/c/bin/conda-env update -f e.yml"), "conda env update -f e.yml");
  EXPECT_EQ(shown_command("/opt/c/bin/mamba create -p /opt/conda"), "mamba create -p /opt/conda");
}

TEST(HistoryTest, HidesSecrets) {
  for (const auto& [written, shown] : std::map<std::string, std::string>{
           {"-c https://example.org/t/SECRET/team", "-c https://example.org/t/***/team"},
           {"--channel=https://me:SEC/RET@example.org/team", "--channel=https://***@example.org/team"},
           {"https://example.org/a-1-0.conda?sig=SECRET", "https://example.org/a-1-0.conda?***"},
           {"-c t/SECRET/team", "-c t/***/team"},
           {"--channel=t/SECRET/team", "--channel=t/***/team"},
           {"-c example.org/t/SECRET/team", "-c example.org/t/***/team"},
           {"--token SECRET x", "--token *** x"},
           {"--password=SECRET", "--password=***"},
           {"tokenizers=0.13 -p /Users/t/env", "tokenizers=0.13 -p /Users/t/env"}}) {
    EXPECT_EQ(shown_command("conda install " + written), "conda install " + shown);
  }
}

TEST(ChannelTest, EachClientsSpellingGivesOneName) {
  for (const char* written :
       {"conda-forge", "conda-forge/osx-arm64", "https://example.org/conda-forge/osx-arm64",
        "https://example.org/conda-forge/", "https://me:pw@example.org/mirror/conda-forge/noarch"}) {
    EXPECT_EQ(Channel::parse(written).name, "conda-forge") << written;
  }
  EXPECT_EQ(Channel::parse("https://any.continuum.io/conda-forge/noarch").argument, "conda-forge");
  EXPECT_EQ(Channel::parse("https://me:pw@example.org/conda-forge/noarch").argument, "https://example.org/conda-forge");
  EXPECT_THAT(Channel::parse("https://any.continuum.io/pkgs/main/osx-64"),
              testing::FieldsAre("pkgs/main", "defaults", "osx-64"));
  EXPECT_THAT(Channel::parse("file:///Users/t/local/noarch"),
              testing::FieldsAre("local", "file:///Users/t/local", "noarch"));
  EXPECT_THAT(Channel::parse("<unknown>"), testing::FieldsAre("", "", ""));
}

TEST(ChannelTest, APrivateChannelKeepsItsUrlWithoutSecrets) {
  EXPECT_THAT(Channel::parse("https://me:pw@example.org/t/SECRET/team/osx-64?key=SECRET"),
              testing::FieldsAre("https://example.org/team", "https://example.org/team", "osx-64"));
}

}  // namespace
}  // namespace rpathfix::env
