#include "support/small_mac.h"

#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace rpathfix::test {

SmallMac::SmallMac(std::string arch) : arch_(std::move(arch)) {
  write(home + "/.conda/environments.txt", prefix + "\n");
  write(prefix + "/conda-meta/history", "");
  folder(prefix + "/envs");
  folder(prefix + "/condabin");
  write(python, link_program({.arch = arch_, .rpaths = {"@loader_path/../lib"}}), 0755);
  symlink(prefix + "/bin/python", "python3.9");
  record("python", {"bin/python", "bin/python3.9"});
  write(libfoo, link_dylib({.id = "@rpath/libfoo.1.dylib", .arch = arch_, .exports = {"_foo"}}), 0755);
  record("libfoo", {"lib/libfoo.1.dylib"});
}

Options SmallMac::options() const { return {.sysroot = root(), .variables = {{"HOME", home}}, .macos = "14.0"}; }

std::string SmallMac::module(const std::string& name, const Spec& spec) const {
  return write(fmt::format("{}/lib/python3.9/site-packages/{}.so", prefix, name), link_bundle(spec), 0755);
}

std::string SmallMac::add_tool(const std::vector<std::string>& rpaths) const {
  record("tool", {"bin/tool"});
  return write(tool, link_program({.arch = arch_, .needs = {{"@rpath/libfoo.1.dylib", {"_foo"}}}, .rpaths = rpaths}),
               0755);
}

std::string SmallMac::add_environment(const std::string& name) const {
  write(fmt::format("{}/envs/{}/conda-meta/history", prefix, name), "");
  return fmt::format("{}/envs/{}", prefix, name);
}

void SmallMac::record(const std::string& package, const std::vector<std::string>& files) const {
  write(fmt::format("{}/conda-meta/{}-1.0-0.json", prefix, package),
        fmt::format(R"({{"name": "{}", "version": "1.0", "build": "0", "subdir": "{}", "files": ["{}"]}})", package,
                    arch_ == "arm64" ? "osx-arm64" : "osx-64", fmt::join(files, R"(", ")")));
}

}  // namespace rpathfix::test
