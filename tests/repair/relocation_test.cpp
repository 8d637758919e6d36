// `fix` writes the new prefix into an environment that was moved or copied.
#include "repair/repairs.h"

namespace rpathfix::test {
namespace {

class Relocation : public Repairs {
 protected:
  std::string file(const std::string& relative, const std::string& bytes) const {
    return mac.write(base_prefix + "/" + relative, bytes, 0755);
  }
  static std::string padded(std::string text, std::size_t size) {
    text.resize(size, '\0');
    return text;
  }
  static std::string hash_of(const std::string& bytes) { return sha256_hex(*memory_source(bytes)); }

  /// A package of one file, as micromamba records it: only the two hashes show that the prefix was written in.
  std::string install(const std::string& name, const std::string& relative, const std::string& installed,
                      const std::string& packaged = "") const {
    mac.write(fmt::format("{}/conda-meta/{}-1.0-h0_0.json", base_prefix, name),
              fmt::format(R"({{"name": "{}", "version": "1.0", "build": "h0_0", "paths_data": {{"paths": [
                              {{"_path": "{}", "sha256": "{}", "sha256_in_prefix": "{}"}}]}}}})",
                          name, relative, hash_of(packaged), hash_of(installed)));
    return file(relative, installed);
  }
  std::string script_from(const std::string& old) const {
    return install("pen", "bin/pen", "#!" + old + "/bin/python\n");
  }
};

TEST_F(Relocation, MendsTextLinksAndBinariesAndIsUndone) {
  env.dylib("libfoo.1.dylib", has_foo);
  const std::string script = script_from("/old");
  const std::string terminal = install("ncurses", "share/terminfo/v/vt100", padded("/old/share/tabset", 255) + "end");
  const std::string settings = file("lib/R/etc/Renviron.site", "R_LIBS=/old/lib/R:/older\n");
  const std::string link = mac.symlink(base_prefix + "/bin/quill", "/old/bin/pen");
  const std::string module = env.module("built_by_pip", {.needs = {{"/old/lib/libfoo.1.dylib", {"_foo"}}}});
  const auto before = mac.snapshot(base_prefix + "/lib");

  EXPECT_THAT(only("error[stale-prefix]").message(), HasSubstr("moved from /old"));
  EXPECT_THAT(plan().environments().at(0).altered_packages(), IsEmpty());
  EXPECT_THAT(repair(), UnorderedElementsAre(script, terminal, settings, link, module));
  EXPECT_EQ(mac.read(script), "#!" + base_prefix + "/bin/python\n");
  EXPECT_EQ(mac.read(terminal), padded(base_prefix + "/share/tabset", 255) + "end");
  EXPECT_EQ(mac.read(settings), "R_LIBS=" + base_prefix + "/lib/R:/older\n");
  EXPECT_EQ(link_target(link), script);
  EXPECT_TRUE(signature_is_valid(mac.read(module)));

  undo(options);
  EXPECT_EQ(mac.snapshot(base_prefix + "/lib"), before);
  EXPECT_EQ(mac.read(script), "#!/old/bin/python\n");
}

TEST_F(Relocation, LeavesWhatOnlyMentionsTheOldPlace) {
  const std::string script = script_from("/opt/conda");
  const std::string manual = "Many install it in /opt/conda/bin.\n";
  install("manual", "share/manual.md", manual, manual);
  install("bytecode", "lib/python3.9/a.pyc", padded("\x0e/opt/conda/lib", 99));
  file("var/notes.sqlite", padded("\x0e/opt/conda/lib", 99));
  EXPECT_THAT(repair(), ElementsAre(script));
}

TEST_F(Relocation, ASloppyFileOrTheUsersOwnScriptIsNoSignOfAMove) {
  const std::string sloppy = "prefix=/Users/runner/work\n";
  install("sloppy", "lib/pkgconfig/sloppy.pc", sloppy, sloppy);
  install("tidy", "etc/tidy.conf", "data=" + base_prefix + "/share\n");
  const Env other(mac, user_home + "/other");
  file("bin/mine", "#!" + other.python + "\n");
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(Relocation, OneFileFromBeforeTheMoveIsEnough) {
  for (int i = 0; i < 9; ++i) file(fmt::format("bin/new{}", i), "#!" + env.python + "\n");
  file("bin/perl", link_program());
  const std::string script = install("pen", "bin/pen", "#!/old/bin/perl -w\n");
  EXPECT_THAT(repair(), ElementsAre(script));
}

TEST_F(Relocation, ACopyStopsUsingItsOriginal) {
  const Env original(mac, user_home + "/original");
  for (const Env* one : {&original, &std::as_const(env)}) one->dylib("libfoo.1.dylib", has_foo);
  const std::string tool = env.program("tool", {.needs = {{original.lib + "/libfoo.1.dylib", {"_foo"}}}});
  script_from(original.prefix);
  const auto before = mac.snapshot(original.prefix);
  const Finding finding = only("error[stale-prefix]");
  EXPECT_THAT(words_of(finding), AllOf(HasSubstr("copied from " + original.prefix), Not(HasSubstr("move it back"))));
  repair();
  EXPECT_THAT(mac.read(tool), Not(HasSubstr(original.prefix)));
  EXPECT_EQ(mac.snapshot(original.prefix), before);
}

TEST_F(Relocation, ABinaryWithNoRoomComesFromTheCacheOrIsLeftToTheClient) {
  script_from("/old");
  const std::string placeholder = "/build/" + std::string(60, 'p');
  const std::string packaged = padded(placeholder + "/etc", 72);
  const std::string table = install("tight", "share/table", padded("/old/etc", 9) + "end", packaged);
  rpathfix::apply(plan());
  const Finding finding = only("warning[stale-prefix]");
  EXPECT_THAT(finding.no_fix_reason(), HasSubstr("longer than the room"));
  EXPECT_THAT(commands_of(finding).at(0), HasSubstr("--force-reinstall tight=1.0=h0_0"));

  const std::string cache = base_prefix + "/pkgs/tight-1.0-h0_0";
  mac.write(cache + "/share/table", packaged);
  mac.write(cache + "/info/index.json", R"({"name": "tight", "version": "1.0", "build": "h0_0"})");
  mac.write(cache + "/info/paths.json", R"({"paths": [{"_path": "share/table", "file_mode": "binary",
                                            "prefix_placeholder": ")" +
                                            placeholder + "\"}]}");
  repair();
  EXPECT_EQ(mac.read(table), padded(base_prefix + "/etc", 72));
}

TEST_F(Relocation, AScriptThatCannotHoldTheNewPathStaysAnErrorUntilItIsMovedAgain) {
  script_from("/old");
  file("bin/R", "#!/bin/sh\nR_HOME=/old/lib/R\n");
  for (const char* place : {"/my lab", "/lab"}) {
    std::filesystem::rename(mac.at(options.prefix), mac.at(place));
    options.prefix = place;
    const Plan planned = plan();
    rpathfix::apply(planned);
    EXPECT_EQ(planned.leaves_errors(), options.prefix == "/my lab");
    if (planned.leaves_errors()) EXPECT_THAT(words_of(only("error[stale-prefix]")), HasSubstr("path with no space"));
  }
  EXPECT_EQ(mac.read("/lab/bin/R"), "#!/bin/sh\nR_HOME=/lab/lib/R\n");
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(Relocation, AMovedVenvGetsItsScriptsAndItsActivation) {
  options.prefix = user_home + "/project/.venv";
  mac.write(options.prefix + "/pyvenv.cfg", "home = " + base_prefix + "/bin\nversion = 3.9.7\n");
  mac.symlink(options.prefix + "/bin/python", env.python);
  const std::string activate = mac.write(options.prefix + "/bin/activate", "export VIRTUAL_ENV=/old/.venv\n");
  repair();
  EXPECT_EQ(mac.read(activate), "export VIRTUAL_ENV=" + options.prefix + "\n");
}

TEST_F(Relocation, APackedEnvironmentIsLeftToCondaUnpackUntilThatHasRun) {
  const std::string unpack = file("bin/conda-unpack", "_prefix_records = [\n('etc/pen.conf', '/packed', 'text')\n]\n");
  file("etc/pen.conf", "data=/packed/share\n");
  EXPECT_THAT(commands_of(only("error[stale-prefix]")), ElementsAre(base_prefix + "/bin/python " + unpack));
  expect_no_repair();
  file("etc/pen.conf", "data=" + base_prefix + "/share\n");
  EXPECT_THAT(labels(), IsEmpty());
}

TEST_F(Relocation, ABuildFromAnotherEnvironmentDoesNotMakeThisOneACopy) {
  const Env other(mac, user_home + "/other");
  const std::string script = "#!" + other.python + "\n";
  mac.write(other.prefix + "/bin/pen", script);
  mac.write(other.prefix + "/conda-meta/pen-1.0-h0_0.json",
            fmt::format(R"({{"name": "pen", "version": "1.0", "build": "h0_0", "subdir": "osx-arm64", "paths_data": {{
                            "paths": [{{"_path": "bin/pen", "sha256": "{}", "sha256_in_prefix": "{}"}}]}}}})",
                        hash_of(""), hash_of(script)));
  const Preview preview = Inspector(options).preview(R"({"prefix": "/Users/a/miniforge3", "actions": {"LINK": [
      {"name": "pen", "version": "1.0", "build": "h0_0", "subdir": "osx-arm64"}]}})");
  EXPECT_THAT(preview.unseen(), IsEmpty());
  EXPECT_THAT(labels_of(preview.findings()), IsEmpty());
}

}  // namespace
}  // namespace rpathfix::test
