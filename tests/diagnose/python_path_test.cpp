// An import is checked where python would find it.
#include "diagnose/world.h"

namespace rpathfix::test {
namespace {

class PythonPath : public World {
 protected:
  /// A package folder with one compiled module, which is returned.
  std::string package_in(const std::string& folder, const Spec& spec, const std::string& tag = "39") const {
    mac.write(folder + "/__init__.py", "from . import _core\n");
    return mac.write(folder + "/_core.cpython-" + tag + "-darwin.so", link_bundle(spec), 0755);
  }
  void install_ink() const {
    env.package("inkpot", {package_in(env.site + "/ink", {}), env.site + "/ink/__init__.py"});
    env.package("desk", {mac.write(env.site + "/desk.py", "import ink\n")}, {.depends = {"inkpot"}});
  }
  std::string editable(const std::string& pth) const {
    std::string file = mac.write(env.site + "/__editable__.acme-2.0.pth", pth + "\n");
    env.wheel("acme_lib", {file});
    return file;
  }

  const std::string user_site = user_home + "/.local/lib/python3.9/site-packages";
  const std::string project = user_home + "/src/acme";
  const Spec broken = {.needs = {{"@rpath/libquill.1.dylib"}}};
};

TEST_F(PythonPath, ACopyInTheUsersSiteIsTheOneThatIsChecked) {
  install_ink();
  package_in(user_site + "/unrelated", broken);
  package_in(user_site + "/ink", {});
  EXPECT_THAT(labels(), IsEmpty());
  EXPECT_THAT(check({"ink"}).notes(), ElementsAre(HasSubstr(user_site + "/ink")));

  const std::string module = package_in(user_site + "/ink", {.arch = "x86_64"});
  for (const Paths& names : {Paths(), Paths{"ink"}, Paths{"inkpot"}, Paths{"desk"}}) {
    const Finding finding = only(check(names), "error[wrong-architecture]");
    EXPECT_EQ(finding.path(), module);
    EXPECT_EQ(commands_of(finding).at(0), "export PYTHONNOUSERSITE=1");
  }
  options.variables["PYTHONNOUSERSITE"] = "1";
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(PythonPath, ACopyOnPythonpathForAnotherPythonIsAnError) {
  install_ink();
  options.variables["PYTHONPATH"] = "/nowhere:/opt/py38";
  mac.folder("/opt/py38/ink");
  EXPECT_THAT(check().notes(), IsEmpty()) << "a bare folder hides no package";
  package_in("/opt/py38/ink", {}, "38");
  EXPECT_EQ(commands_of(only(check({"ink"}), "error[other-python]")).at(0), "unset PYTHONPATH");
}

TEST_F(PythonPath, TheHiddenCopyDoesNotCountForItsName) {
  env.package("inkpot", {package_in(env.site + "/ink", broken)});
  package_in(user_site + "/ink", {});
  EXPECT_THAT(check({"ink"}).findings(), IsEmpty());
}

TEST_F(PythonPath, AnEditableInstallIsCheckedInItsSourceFolder) {
  editable(project);
  package_in(project + "/acme", {});
  package_in(project + "/acme", broken, "38");
  package_in(project + "/build/lib/acme", broken);
  package_in(project + "/acme/tests", broken);
  EXPECT_THAT(labels(), IsEmpty());
  const std::string module = package_in(project + "/acme", broken);
  for (const Paths& names : {Paths(), Paths{"acme"}, Paths{"acme-lib"}})
    EXPECT_THAT(only(check(names), "error[missing-library]").affected(), ElementsAre(module));
}

TEST_F(PythonPath, TheFindersOfEditableInstallsAreRead) {
  package_in(project + "/lib", broken);
  editable("import __editable___acme_finder; __editable___acme_finder.install()");
  for (const std::string& code : {"MAPPING: dict[str, str] = {'acme': '" + project + "/lib'}\n",
                                  "install({'acme': '" + project + "/lib/__init__.py'}, {}, None)\n",
                                  "install(\n  'acme-lib',\n  {'acme'},\n  '" + project + "',\n  ['ninja'],\n)\n"}) {
    mac.write(env.site + "/__editable___acme_finder.py", code);
    EXPECT_THAT(labels_of(check({"acme"}).findings()), ElementsAre("error[missing-library]")) << code;
  }
}

TEST_F(PythonPath, AnEditableInstallWhoseSourceIsGoneIsAnError) {
  editable(project);
  EXPECT_THAT(words_of(only("error[missing-file]")), AllOf(HasSubstr(project), HasSubstr("pip install -e")));
}

TEST_F(PythonPath, PythonhomeMustLeadToAStandardLibrary) {
  options.variables["PYTHONHOME"] = base_prefix;
  EXPECT_THAT(labels(), IsEmpty());
  options.variables["PYTHONHOME"] = "/opt/old";
  EXPECT_THAT(commands_of(only("error[shadowed-import]")), ElementsAre("unset PYTHONHOME"));
}

TEST_F(PythonPath, AFreeThreadedPythonOwnsTheModulesOfItsFolder) {
  package_in(env.lib + "/python3.9t/site-packages/ink", broken, "39t");
  EXPECT_THAT(labels(), ElementsAre("error[missing-library]"));
  mac.write(env.lib + "/python3.9/os.py", "");
  EXPECT_THAT(labels(), ElementsAre("warning[missing-library]")) << "beside an ordinary python, they are another's";
}

}  // namespace
}  // namespace rpathfix::test
