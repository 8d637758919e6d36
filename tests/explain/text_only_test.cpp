#include "explain/explaining.h"

namespace rpathfix::test {
namespace {

/// None of these paths is on the disk.
class TextOnly : public Explain {
 protected:
  void expect(const std::string& text, const std::string& rule, const std::string& words) const {
    const Finding finding = only(explain(text), "error[" + rule + "]");
    EXPECT_THAT(to_text(std::vector{finding}) + words_of(finding), HasSubstr(words)) << text;
    EXPECT_EQ(finding.fix(), "none");
  }

  const std::string in_conda = "/opt/conda/envs/e/lib/python3.9/site-packages/m/x.so";
  const std::string in_venv = "/Users/b/venv/lib/python3.9/site-packages/m/x.so";
};

TEST_F(TextOnly, EachReasonHasItsRule) {
  const std::vector<std::pair<std::string, std::string>> reasons = {
      {"no such file", "missing-library"},
      {"errno=20", "missing-library"},
      {"duplicate LC_RPATH '@loader_path'", "duplicate-rpath"},
      {"mach-o file, but is an incompatible architecture (have 'x86_64', need 'arm64')", "wrong-architecture"},
      {"not a mach-o file", "damaged-file"},
      {"code signature invalid (errno=1)", "bad-signature"},
      {"cannot load 'libq.dylib' (load command 0x80000034 is unknown)", "newer-macos"},
      {"mis-aligned LINKEDIT string pool, fileOffset=0x00012344", "refused-file"},
  };
  for (const auto& [reason, rule] : reasons) {
    expect(not_loaded("@rpath/libq.dylib", in_conda, "tried: '/opt/conda/envs/e/lib/libq.dylib' (" + reason + ")"),
           rule, "libq.dylib");
  }
}

TEST_F(TextOnly, AFullPathNamesItsInstaller) {
  expect(not_loaded("/opt/homebrew/opt/libomp/lib/libomp.dylib", in_venv), "foreign-path", "brew install libomp");
  expect(not_loaded("/opt/X11/lib/libSM.6.dylib", in_venv), "foreign-path", "brew install --cask xquartz");
  expect(not_loaded("/opt/local/lib/libgcc/libgfortran.5.dylib", in_venv), "foreign-path", "MacPorts");
  expect(not_loaded("/Users/runner/work/libq.dylib", in_venv), "foreign-path", "the machine that built it");
  expect(not_loaded("/opt/anaconda1anaconda2anaconda3/lib/libq.dylib", in_conda), "stale-prefix", "placeholder");
  expect(not_loaded("/anaconda3/lib/libq.dylib", "/opt/anaconda3/bin/tool"), "stale-prefix", "moved from /anaconda3");
}

TEST_F(TextOnly, AnUpgradedFormulaIsNotInstalledAgain) {
  const std::string library = "/usr/local/opt/icu4c/lib/libicuio.71.dylib";
  const Finding finding =
      only(explain(not_loaded(library, "/usr/local/Cellar/php/8.1/bin/php",
                              "tried: '/usr/local/Cellar/icu4c/72.1/lib/libicuio.71.dylib' (no such file)")),
           "error[foreign-path]");
  EXPECT_THAT(commands_of(finding), ElementsAre("brew reinstall php"));
  expect(not_loaded(library, "/Users/b/.pyenv/versions/3.9.1/lib/python3.9/lib-dynload/_x.so"), "foreign-path",
         "pyenv install --force 3.9.1");
  expect(not_loaded(library, "/Users/b/.gem/gems/icu-ext-0.7/lib/icu.bundle"), "foreign-path", "gem pristine icu-ext");
}

TEST_F(TextOnly, ANameFromAPathIsNeverAnOption) {
  EXPECT_THAT(commands_of(only(explain(not_loaded("/opt/homebrew/opt/--force/lib/libq.dylib", in_venv)),
                               "error[foreign-path]")),
              IsEmpty());
}

TEST_F(TextOnly, TheShapeOfTheRequestTellsTheCause) {
  expect(not_loaded("libtq.18.dylib", in_venv), "bare-install-name", "rpathfix edit -change");
  expect(not_loaded("@rpath/libq.dylib", in_venv, "no LC_RPATH's found"), "missing-rpath", "-add_rpath");
  expect(not_loaded("@rpath/libq.dylib", in_venv, "tried: '/Users/runner/lib/libq.dylib' (no such file)"),
         "missing-rpath", "machine that built it");
  expect(
      not_loaded("@rpath/libomp.dylib", in_venv, "tried: '/opt/homebrew/opt/libomp/lib/libomp.dylib' (no such file)"),
      "missing-library", "brew install libomp");
  expect(not_loaded("@executable_path/../.Python", "/Users/b/shop/bin/python"), "broken-venv", "anew");
  expect(not_loaded("@rpath/libq.dylib", ".../pkgs/kit-22.1-h0_1/bin/kit"), "missing-library", "package cache");
}

TEST_F(TextOnly, AKnownNumberNamesTheVersionToInstall) {
  expect(not_loaded("@rpath/libffi.7.dylib", in_conda), "other-version",
         "conda install -p /opt/conda/envs/e -c conda-forge libffi=3.3");
  expect(not_loaded("@rpath/libopenblasp-r0.3.17.dylib", in_conda), "other-version", "libopenblas=0.3.17");
  expect(not_loaded("@rpath/libffi.8.dylib", in_conda), "missing-library", "libffi>=3.4");
  EXPECT_THAT(words_of(only(explain(not_loaded("@rpath/libffi.8.dylib", in_venv)), "error[missing-library]")),
              Not(HasSubstr("conda")));
}

TEST_F(TextOnly, NoCommandTakesCondasOwnLibraryAwayOrAsksHomebrewForAnOldOne) {
  EXPECT_THAT(commands_of(only(explain(not_loaded("@rpath/libcrypto.1.0.0.dylib", "/opt/conda/bin/tool")),
                               "error[other-version]")),
              IsEmpty());
  EXPECT_THAT(commands_of(only(explain(not_loaded("/usr/local/opt/libffi/lib/libffi.6.dylib", in_venv)),
                               "error[foreign-path]")),
              IsEmpty());
  expect(not_loaded("@rpath/libarchive.13.dylib", "/opt/conda/lib/libmamba.2.dylib"), "other-version",
         "--solver classic -c conda-forge conda-forge::libarchive");
  expect(refused("/Applications/A.app/a.so", "duplicate LC_RPATH '/x'"), "duplicate-rpath",
         "rpathfix edit --drop-duplicate-rpaths /Applications/A.app/a.so");
}

TEST_F(TextOnly, TheFolderOfAnEnvironmentTellsItsClientAndItsNameTellsNothing) {
  const auto text_in = [](const std::string& prefix) { return not_loaded("@rpath/libffi.7.dylib", prefix + "/bin/q"); };
  expect(text_in("/Users/b/micromamba/envs/e"), "other-version", "micromamba install -p /Users/b/micromamba/envs/e");
  expect(text_in("/Users/b/.local/share/mamba/envs/e"), "other-version", "micromamba install");
  expect(text_in("/Users/b/miniconda3/envs/devenv"), "other-version",
         "conda install -p /Users/b/miniconda3/envs/devenv");
  expect(text_in("/Users/b/miniconda3/envs/micromamba"), "other-version", " conda install");
}

TEST_F(TextOnly, AFileThatCondaItselfNeedsIsMendedByMicromamba) {
  expect(not_loaded("@rpath/libffi.7.dylib", "/opt/conda/lib/python3.9/lib-dynload/_ctypes.cpython-39-darwin.so"),
         "other-version", "micromamba install -p /opt/conda ");
}

TEST_F(TextOnly, ASymbolTellsWhereToLook) {
  expect(no_symbol("_iconv", "/usr/lib/libcups.2.dylib", "/opt/q/libiconv.2.dylib"), "shadowed-library",
         "unset DYLD_LIBRARY_PATH");
  expect(no_symbol("_libiconv", in_conda, "/usr/lib/libiconv.2.dylib"), "missing-symbol", "unset DYLD_LIBRARY_PATH");
  expect(no_symbol("_dip", ".../_c.so", ".../libquill.3.dylib"), "missing-symbol", "libquill.3.dylib lacks _dip");
  expect(no_symbol("_CFRelease", in_venv, "flat namespace"), "missing-symbol", "-framework CoreFoundation");
}

TEST_F(TextOnly, AReasonAloneIsEnough) {
  expect(
      "Incompatible library version: _plot.so requires version 43.0.0 or later, but libdraw.16.dylib provides version "
      "39.0.0",
      "old-library", "libdraw.16.dylib is too old");
  expect("Reason: no LC_RPATH's found", "missing-rpath", "rpath");
  expect("it says mach-o file, but is an incompatible architecture (have 'arm64', need 'x86_64')", "wrong-architecture",
         "Rosetta");
  EXPECT_THAT(explain("ld: duplicate LC_RPATH '/x' in 'liba.dylib'").errors(), IsEmpty());
}

TEST_F(TextOnly, TheNamesOfOneLibraryForOtherSystemsAreOneProblem) {
  std::string text;
  for (const char* name : {"cairo-2", "libcairo.so.2", "libcairo.2.dylib", "libcairo-2.dll"})
    text += refused(name, "no such file");
  const Finding finding = only(explain(text), "error[missing-library]");
  EXPECT_EQ(finding.library(), "libcairo.2.dylib");
  EXPECT_THAT(commands_of(finding), ElementsAre("brew install cairo"));
}

}  // namespace
}  // namespace rpathfix::test
