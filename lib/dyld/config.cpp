#include "dyld/config.h"

#include <cerrno>
#include <utility>

#include "base/path.h"
#include "dyld/checks/platform.h"

namespace rpathfix::dyld {
namespace {

constexpr std::size_t path_max = 1024;

std::string architecture_of(const Settings& settings, const std::optional<LoadedImage>& program) {
  if (!settings.arch.empty()) return settings.arch;
  return program ? program->slice->arch : "arm64";
}

}  // namespace

Config::Config(const fs::Disk& on_disk, const ImageStore& from_store, Settings chosen,
               std::optional<LoadedImage> launched)
    : disk(on_disk),
      store(from_store),
      settings(std::move(chosen)),
      profile(settings.macos),
      cache(settings.macos, settings.ask_this_mac),
      program(std::move(launched)),
      arch(architecture_of(settings, program)),
      platform(program ? platform_of(*program->slice).id : platform_macos),
      permissions(program ? permissions_of(*program) : Permissions{}) {
  if (arch == "x86_64" && settings.ask_this_mac && settings.is_haswell) arch = "x86_64h";
  overrides = read_overrides(*this);
}

const fs::Resolved& Config::resolve(const std::string& path) const {
  if (path.empty()) return disk.resolve(path);
  const std::string absolute = path::is_absolute(path) ? path : path::join(settings.cwd, path);
  const std::string_view leaf = path::leaf(absolute);
  if (leaf.empty() || absolute.size() >= path_max) return disk.resolve(absolute);
  // Thousands of candidates share a few folders, however they spell them, so the folder is looked up by itself.
  const fs::Resolved& folder = disk.resolve(std::string(path::parent(absolute)));
  return folder ? disk.resolve(path::join(folder.path, leaf)) : folder;
}

std::optional<std::string> Config::real_path(const std::string& path) const {
  if (const fs::Resolved& whole = resolve(path)) return whole.path;
  const std::size_t slash = path.rfind('/');
  if (slash == 0) return std::nullopt;
  const std::string written = slash == std::string::npos ? "." : path.substr(0, slash);
  const fs::Resolved& folder = disk.resolve(path::is_absolute(written) ? written : path::join(settings.cwd, written));
  const std::string real = path::normalize(folder.path) + '/';
  // Every Mac has the system's folders, though a sysroot may not.
  if (!folder.is_folder() && (folder.error != ENOENT || !is_system_path(real))) return std::nullopt;
  return real + std::string(path::leaf(path));
}

}  // namespace rpathfix::dyld
