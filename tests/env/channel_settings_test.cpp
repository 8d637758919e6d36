#include "env/settings/channel_settings.h"
#include "env/fixture.h"

namespace rpathfix::env {
namespace {

class ChannelSettingsTest : public CondaTest {
 protected:
  ChannelSettings with(const std::string& condarc, Client client = Client::conda) {
    mac.write(home_folder + "/.condarc", condarc);
    return {environment(prefix), variables, client};
  }

  std::string prefix = base;
  const std::string team = "https://pkgs.example/team";
  const std::string mirror = "https://pkgs.example/mirror/conda-forge";
};

TEST_F(ChannelSettingsTest, AListedChannelIsLeftToTheSettingsHoweverTheySpellIt) {
  variables["TOKEN"] = "SECRET";
  for (const char* condarc :
       {"channels: [https://ann:pw@pkgs.example/team]", "channels: [conda-forge, 'https://pkgs.example/t/abc/team/']",
        "channels: [conda-forge, 'https://ann:${TOKEN}@pkgs.example/team']",
        "channels: [conda-forge, 'https://ann:${UNSET}@pkgs.example/team']",
        "channels: [team]\nchannel_alias: https://ann:pw@pkgs.example",
        "channels: [team]\ncustom_channels: {team: 'https://ann:pw@pkgs.example'}",
        "channels: [ours]\ncustom_multichannels: {ours: ['https://ann:pw@pkgs.example/team']}",
        "channels: [defaults]\ndefault_channels: ['https://ann:pw@pkgs.example/team']"}) {
    EXPECT_EQ(with(condarc).option_for(team, true), "") << condarc;
  }
  variables["CONDA_CHANNELS"] = "https://ann:pw@pkgs.example/team";
  EXPECT_EQ(with("").option_for(team, true), "");
}

TEST_F(ChannelSettingsTest, AMirrorIsNotExchangedForThePublicChannel) {
  EXPECT_EQ(with("channels: ['" + mirror + "']").option_for(mirror, true), "");
  EXPECT_EQ(with("channels: ['" + mirror + "']").option_for("conda-forge", true), "");
  EXPECT_EQ(with("channels: ['" + mirror + "']").spelling_of("conda-forge"), mirror);
  EXPECT_EQ(with("channels: [defaults, '" + mirror + "']").option_for("conda-forge", true), mirror);
  EXPECT_EQ(with("channels: [conda-forge]").option_for(mirror, false), mirror);
  EXPECT_EQ(with("channels: [conda-forge]\nmirrored_channels: {conda-forge: ['" + mirror + "']}", Client::micromamba)
                .option_for(mirror, false),
            "");
}

TEST_F(ChannelSettingsTest, AChannelThatIsNotListedIsNamedSoThatItLeadsToTheSamePlace) {
  EXPECT_EQ(with("").option_for("conda-forge", false), "conda-forge");
  EXPECT_EQ(with("channels: [team]").option_for(team, false), team);
  EXPECT_EQ(with("channels: [team]").spelling_of(team), team);
  EXPECT_EQ(with("channel_alias: https://ann:pw@pkgs.example").option_for(team, false), "team");
  EXPECT_EQ(with("channels: ['https://other.example/team']").option_for(team, false), team);
  EXPECT_EQ(with("").spelling_of("https://any.continuum.io/pytorch"), "pytorch");
}

TEST_F(ChannelSettingsTest, ALaterChannelIsPutFirstOnlyWhereTheOrderDecides) {
  const std::string two = "channels: [defaults, conda-forge]\n";
  EXPECT_EQ(with(two).option_for("conda-forge", false), "");
  EXPECT_EQ(with(two).option_for("defaults", true), "");
  EXPECT_EQ(with(two).option_for("conda-forge", true), "conda-forge");
  EXPECT_EQ(with(two + "channel_priority: strict").option_for("conda-forge", false), "conda-forge");
}

TEST_F(ChannelSettingsTest, OnlyTheClientsOwnFilesCount) {
  mac.write(home_folder + "/.mambarc", "channels: [bioconda]");
  mac.write(base + "/.condarc", "channels: [conda-forge]");
  prefix = make_environment(base + "/envs/lab");
  EXPECT_EQ(with("").option_for("bioconda", false), "bioconda");
  EXPECT_EQ(with("").option_for("conda-forge", false), "");
  EXPECT_EQ(with("", Client::micromamba).option_for("bioconda", false), "");
  EXPECT_EQ(with("", Client::micromamba).option_for("conda-forge", false), "conda-forge");
}

}  // namespace
}  // namespace rpathfix::env
