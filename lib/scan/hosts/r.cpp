#include "scan/hosts/r.h"

#include "base/path.h"
#include "base/text.h"
#include "env/places/other_installers.h"

namespace rpathfix::scan::r {
namespace {

constexpr std::string_view program_in_home = "/bin/exec/R";

}  // namespace

std::string host_of(const fs::Disk& disk, const std::string& real_path) {
  const std::size_t library = real_path.rfind("/library/");
  if (library == std::string::npos || env::installer_of(real_path).kind != env::OtherInstaller::Kind::r_package)
    return {};
  const fs::Resolved& program = disk.resolve(real_path.substr(0, library).append(program_in_home));
  return program.is_file() ? program.path : "";
}

void add_variables(const std::string& program, Variables& variables) {
  if (!program.ends_with(program_in_home)) return;
  const std::string home = program.substr(0, program.size() - program_in_home.size());
  const auto [variable, is_new] = variables.try_emplace("DYLD_FALLBACK_LIBRARY_PATH");
  // An empty one stands for a program, such as RStudio, that does without the script.
  if (!is_new && variable->second.empty()) return;
  std::string folders = home + "/lib";
  if (home.ends_with("/lib/R")) folders.append(":").append(path::parent(home));
  variable->second = is_new ? folders : folders + ":" + variable->second;
}

std::string program_in(const std::string& prefix) { return (prefix + "/lib/R").append(program_in_home); }

std::string package_folder(const std::string& prefix, std::string_view name) {
  return path::join(prefix + "/lib/R/library", name);
}

std::string conda_name(std::string_view name) { return "r-" + text::lower(name); }

}  // namespace rpathfix::scan::r
