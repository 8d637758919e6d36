#include "installers/spelling_test.h"

namespace rpathfix::installers {
namespace {

using Wheels = SpellingTest;

TEST_F(Wheels, EachGoesBackToItsInstaller) {
  wheel("p", "");
  wheel("u", "", "uv");
  EXPECT_THAT(lines(again({"u", "p"})),
              ElementsAre(base + "/bin/python -m pip install --force-reinstall --no-deps --no-cache-dir p==2.0",
                          "uv pip install -p " + base + "/bin/python --reinstall --no-deps --no-cache u==2.0"));
}

TEST_F(Wheels, OnlyTheyAreBuiltFromSource) {
  record("a");
  wheel("p", "");
  EXPECT_THAT(lines(again({"a", "p"}, Refetch::Goal::built_here)), ElementsAre(EndsWith("p==2.0 --no-binary p")));
}

TEST_F(Wheels, AVenvTakesNoCondaPackages) {
  prefix = "/v";
  mac.write("/v/pyvenv.cfg", "home = /usr/bin\n");
  EXPECT_THAT(lines(Install{{{"libffi"}}}), IsEmpty());
  EXPECT_THAT(lines(Recreate{}), ElementsAre("python3 -m venv /v-new"));
}

TEST_F(Wheels, InAnExternallyManagedPythonOneIsPutBackButNeverUpgraded) {
  wheel("p", "");
  mac.write(base + "/lib/python3.9/EXTERNALLY-MANAGED", "[externally-managed]\n");
  EXPECT_THAT(lines(again({"p"})),
              ElementsAre(HasSubstr("install --break-system-packages --force-reinstall --no-deps")));
  const Spelling upgrade = spelt({again({"p"}, Refetch::Goal::newest)});
  EXPECT_THAT(upgrade.steps, IsEmpty());
  EXPECT_THAT(upgrade.by_hand, ElementsAre(HasSubstr("in a venv")));
  record("pip", R"("version": "22.3")");
  EXPECT_THAT(lines(again({"p"})), ElementsAre(Not(HasSubstr("--break-system-packages"))));
}

}  // namespace
}  // namespace rpathfix::installers
