#include "cli/lab.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace rpathfix::test {

const std::string& Lab::real_client() {
  static const std::string found = run({"sh", "-c", "printf %s \"$(command -v micromamba)\""}).out;
  return found;
}

std::string Lab::library(const std::string& leaf) { return link_dylib({.id = "@rpath/" + leaf, .arch = "x86_64"}); }

std::string Lab::program(const Words& libraries) {
  Spec spec{.arch = "x86_64", .rpaths = {"@loader_path/../lib"}};
  for (const std::string& leaf : libraries) spec.needs.push_back({"@rpath/" + leaf});
  return link_program(spec);
}

Lab::Lab() {
  write("/.condarc", fmt::format("channels: ['file://{}/channel']\nalways_yes: true\ncompile_pyc: false\n", root()));
  write("/channel/noarch/repodata.json", R"({"info": {"subdir": "noarch"}, "packages": {}})");
  folder("/root");
  wrap(R"(exec "$REAL" "$@")");
}

void Lab::publish(const MemberList& files, About about) {
  about.subdir = "osx-64";
  about.has_hashes = true;
  const std::string name = fmt::format("{}-{}-0.tar.bz2", about.name, about.version);
  const std::string bytes = tar_bz2(files, about);
  write("/channel/osx-64/" + name, bytes);
  // Without both checksums, micromamba cannot reinstall it.
  records_.push_back(fmt::format(R"("{}": {{"name": "{}", "version": "{}", "build": "0", "build_number": 0, )"
                                 R"("subdir": "osx-64", "depends": {}, "size": {}, "md5": "{}", "sha256": "{}"}})",
                                 name, about.name, about.version, about.depends, bytes.size(),
                                 checksum_of("md5", bytes), checksum_of("sha256", bytes)));
  write("/channel/osx-64/repodata.json",
        fmt::format(R"({{"info": {{"subdir": "osx-64"}}, "packages": {{{}}}}})", fmt::join(records_, ", ")));
  remove(cache + "/cache");
}

void Lab::wrap(const std::string& script) const {
  write("/bin/micromamba", fmt::format("#!/bin/sh\nREAL='{}'\ncd '{}'\n{}\n", real_client(), root(), script), 0755);
}

Words Lab::line(const Words& words) const {
  Words all = with_only({"HOME=" + root(), "PATH=" + root() + "/bin:/usr/bin:/bin", "CONDA_SUBDIR=osx-64",
                         "CONDA_OVERRIDE_OSX=14.0", "CONDA_PKGS_DIRS=" + root() + cache,
                         "MAMBA_ROOT_PREFIX=" + root() + "/root"});
  all.insert(all.end(), words.begin(), words.end());
  return all;
}

void Lab::client(const std::string& verb, const Words& arguments, const std::string& environment) const {
  Words words = line({real_client(), verb, "-p", at(environment)});
  words.insert(words.end(), arguments.begin(), arguments.end());
  output_of(words);
}

Words Lab::rpathfix_line(const Words& arguments) const {
  Words words = line({RPATHFIX_COMMAND, "-p", at(prefix), "--macos", "14.0", "--arch", "x86_64"});
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

Ran Lab::rpathfix(const Words& arguments) const {
  Ran ran = run(rpathfix_line(arguments));
  ran.out += ran.err;
  return ran;
}

Words Lab::installed() const {
  Words names;
  for (const auto& entry : std::filesystem::directory_iterator(at(prefix + "/conda-meta"))) {
    if (entry.path().extension() == ".json") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

Words Lab::cached(const std::string& ending) const {
  Words found;
  for (const auto& [path, state] : snapshot(cache)) {
    if (path.ends_with(ending)) found.push_back(path);
  }
  return found;
}

}  // namespace rpathfix::test
