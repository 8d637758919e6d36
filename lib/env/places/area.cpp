#include "env/places/area.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <vector>

#include "base/folding.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "env/records/package.h"

namespace rpathfix::env {
namespace {

constexpr std::string_view cache_name = "pkgs";
constexpr std::string_view conda_marker = "conda-meta";
constexpr std::string_view venv_marker = "pyvenv.cfg";
/// A client writes it into each package that it extracts.
constexpr std::string_view package_marker = "info/repodata_record.json";

/// A folder directly below a prefix that is not for installed files.
struct ClientFolder {
  std::string_view name;
  Area area;
  bool needs_environment = false;  ///< In any other folder, the name means nothing.
};

constexpr auto client_folders = std::to_array<ClientFolder>({
    {cache_name, Area::package_cache},
    {conda_marker, Area::records},
    {".rpathfix", Area::records},
    {"envs", Area::nested_environment, true},
    {"conda-bld", Area::work_folder, true},
    {"__clobbers__", Area::work_folder, true},
});

bool is_extracted_package(const fs::Disk& disk, const std::string& folder) {
  if (!disk.resolve(path::join(folder, "info"))) return false;
  if (disk.resolve(path::join(folder, package_marker))) return true;
  // Older clients wrote no such marker. A cache has a list of the URLs that it was filled from.
  const std::string_view above = path::parent(folder);
  return disk.resolve(path::join(folder, "info/index.json")).is_file() &&
         (path::leaf(above) == cache_name || disk.resolve(path::join(above, "urls.txt")));
}

/// Goes by where the client's folder leads as well as by its name, since it may be a link.
Area area_of_client_folder(const fs::Disk& disk, const std::string& prefix, const std::string& folder) {
  const fs::Resolved& real = disk.resolve(folder);
  for (const ClientFolder& client : client_folders) {
    const fs::Resolved& theirs = disk.resolve(path::join(prefix, client.name));
    const bool is_it = (path::parent(folder) == prefix && text::equal_folded(path::leaf(folder), client.name)) ||
                       (theirs.is_folder() && real.links.empty() && theirs.path == real.path);
    if (is_it && (!client.needs_environment || is_environment(disk, prefix))) return client.area;
  }
  return Area::own;
}

/// The real prefix of the innermost environment at or above a real path, or "".
std::string innermost_environment(const fs::Disk& disk, std::string folder) {
  for (; path::is_absolute(folder); folder.resize(path::parent(folder).size())) {
    if (is_environment(disk, folder)) return folder;
    if (folder == "/") break;
  }
  return {};
}

/// The prefix of which a real path is python's own part, or "".
std::string python_installation_holding(const fs::Disk& disk, const std::string& path) {
  for (const std::string_view part : {"/lib/python", "/lib/libpython", "/bin/python"}) {
    const std::size_t end = path.find(part);
    if (end == std::string::npos || is_in_package_cache(disk, path)) continue;
    if (std::string prefix = path.substr(0, end); is_python_installation(disk, prefix)) return prefix;
  }
  return {};
}

std::vector<std::string> python_names_in(const fs::Disk& disk, const std::string& folder) {
  std::vector<std::string> paths = paths_in(disk, folder);
  std::erase_if(paths, [](const std::string& one) { return !path::leaf(one).starts_with("python"); });
  return paths;
}

}  // namespace

Kind kind_of(const fs::Disk& disk, const std::string& folder) {
  if (disk.resolve(path::join(folder, conda_marker)).is_folder()) return Kind::conda;
  const bool is_venv =
      disk.resolve(path::join(folder, venv_marker)).is_file() || !orig_prefix_file(disk, folder).empty();
  return is_venv ? Kind::venv : Kind::folder;
}

bool is_python_installation(const fs::Disk& disk, const std::string& folder) {
  const auto is_file = [&](const std::string& path) { return disk.resolve(path).is_file(); };
  const auto is_folder = [&](const std::string& path) { return disk.resolve(path).is_folder(); };
  return !folder.empty() && std::ranges::any_of(python_names_in(disk, path::join(folder, "bin")), is_file) &&
         std::ranges::any_of(python_names_in(disk, path::join(folder, "lib")), is_folder);
}

std::string orig_prefix_file(const fs::Disk& disk, const std::string& folder) {
  // These spare nearly every folder a listing of its lib/.
  const fs::Resolved& python = disk.resolve(path::join(folder, ".Python"));
  if (!python && python.links.empty() && !disk.resolve(path::join(folder, "bin/activate_this.py"))) return {};
  for (const std::string& modules : python_names_in(disk, path::join(folder, "lib"))) {
    if (std::string file = path::join(modules, "orig-prefix.txt"); disk.resolve(file).is_file()) return file;
  }
  return {};
}

Area area_of(const fs::Disk& disk, const std::string& prefix, const std::string& path) {
  if (!path::is_within(path, prefix)) return Area::outside;
  Area area = Area::own;
  std::string step = prefix;
  for (const std::string_view name : path::components(path::below(path, prefix).value_or(""))) {
    step = path::join(step, name);
    if (area == Area::own) area = area_of_client_folder(disk, prefix, step);
    const fs::Resolved& real = disk.resolve(step);
    if (!belongs_to_prefix(area) || !real.is_folder() || !real.links.empty()) break;
    if (is_environment(disk, step)) return Area::nested_environment;
    if (is_extracted_package(disk, step)) return Area::package_cache;
  }
  return area;
}

bool bears_on_area(std::string_view name) {
  const auto is_named = [&](const ClientFolder& client) {
    return name.size() == client.name.size() && text::equal_folded(name, client.name);
  };
  return name == venv_marker || name == path::parent(package_marker) || std::ranges::any_of(client_folders, is_named);
}

bool would_change_area(std::string_view relative_path) {
  const std::string folded = text::folded(relative_path) + "/";
  return std::ranges::any_of(std::array{conda_marker, venv_marker, package_marker}, [&](std::string_view marker) {
    return text::contains(folded, "/" + std::string(marker) + "/");
  });
}

std::optional<std::string> environment_holding(const fs::Disk& disk, const std::string& path) {
  const fs::Resolved start = disk.resolve_parent(path);
  if (!path::is_absolute(path) || start.error == ENAMETOOLONG) return std::nullopt;
  const std::string real = path::normalize(start.path);
  std::string prefix = innermost_environment(disk, real);
  if (prefix.empty()) prefix = python_installation_holding(disk, real);
  if (prefix.empty() || !belongs_to_prefix(area_of(disk, prefix, real))) return std::nullopt;
  return disk.resolve(prefix).path;
}

std::optional<std::string> environment_meant_by(const fs::Disk& disk, const std::string& path) {
  const fs::Resolved& real = disk.resolve(path);
  if (real.is_folder() && (is_environment(disk, real.path) || is_python_installation(disk, real.path)))
    return real.path;
  for (const std::string& program :
       real.is_folder() ? python_names_in(disk, path::join(real.path, "bin")) : std::vector{path}) {
    if (!path::leaf(program).starts_with("python") || !disk.resolve_parent(program)) continue;
    std::optional<std::string> home = environment_holding(disk, program);
    // A venv's python leads to its base, and Homebrew's bin/ has links to several versions.
    if (!home || !is_environment(disk, *home)) home = environment_holding(disk, disk.resolve(program).path);
    if (home && (!real.is_folder() || path::is_within(*home, real.path))) return home;
  }
  return std::nullopt;
}

bool is_in_package_cache(const fs::Disk& disk, const std::string& path) {
  const std::string prefix = innermost_environment(disk, path);
  return area_of(disk, prefix.empty() ? "/" : prefix, path) == Area::package_cache;
}

bool is_named_as_extracted_package(std::string_view folder) {
  return path::leaf(path::parent(folder)) == cache_name && Dist::parse(path::leaf(folder)).has_value();
}

}  // namespace rpathfix::env
