#include "diagnose/quarantine_folder.h"

#include <string_view>
#include <vector>

#include "base/path.h"
#include "dyld/checks/quarantine.h"
#include "env/formats/reading.h"
#include "scan/hosts/languages.h"

namespace rpathfix::diagnose {
namespace {

/// Whether it holds things from many sources.
bool is_shared_folder(std::string_view folder) {
  const std::vector<std::string_view> names = path::components(folder);
  return names.size() < 2 ||
         (names.size() == 2 && env::is_one_of(names[0], {"Users", "Volumes", "private", "Library"})) ||
         env::is_one_of(names.back(), {"Downloads", "Desktop", "Documents", "Applications", "site-packages"}) ||
         env::is_one_of(folder,
                        {"/usr/local", "/usr/local/lib", "/usr/local/bin", "/opt/homebrew/lib", "/opt/homebrew/bin"});
}

}  // namespace

std::string quarantine_folder_of(const std::string& path) {
  std::string file = path::normalize(path);
  if (const std::size_t app = file.find(".app/"); app != std::string::npos) return file.substr(0, app) + ".app";
  if (std::string package = scan::package_folder_of(file); !package.empty()) return package;
  return is_shared_folder(path::parent(file)) ? file : std::string(path::parent(file));
}

std::string quarantine_folder_of(const fs::Disk& disk, const std::string& real_path) {
  std::string highest = quarantine_folder_of(real_path);
  for (std::string folder(path::parent(highest)); dyld::is_quarantined(disk, folder) && folder != "/";
       folder.resize(path::parent(folder).size())) {
    if (!is_shared_folder(folder)) highest = folder;
  }
  return highest;
}

}  // namespace rpathfix::diagnose
