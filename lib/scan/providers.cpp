#include "scan/providers.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "base/folding.h"
#include "base/lists.h"
#include "base/path.h"
#include "env/library_name.h"
#include "scan/hosts/python.h"
#include "scan/quirks.h"

namespace rpathfix::scan {
namespace {

/// Keeps the first path to each real file.
void drop_aliases(const fs::Disk& disk, std::vector<std::string>& paths) {
  std::set<std::string> seen;
  std::erase_if(paths, [&](const std::string& path) { return !seen.insert(disk.resolve(path).path).second; });
}

std::vector<std::string> copies_of(const ActivatedEnv& env, const Fault& fault, bool of_other_wheels) {
  const std::string_view name = library_name(fault.load_path);
  const std::string lib = path::join(env.prefix(), "lib");
  const std::string from = fault.requester.empty() ? lib : std::string(path::parent(fault.requester));
  std::vector<std::tuple<bool, std::ptrdiff_t, std::string>> ranked;
  for (const std::string& path : env.inventory().with_stem_of(path::leaf(name))) {
    if (!path::before_tail(path, name)) continue;
    const std::string_view vendor = python::vendor_of(path);
    const bool is_ours =
        fault.requester.starts_with(vendor) && fault.requester.find_first_of("/.", vendor.size()) == vendor.size();
    if ((!vendor.empty() && !is_ours) != of_other_wheels) continue;
    if (is_library_for(env.machine(), path, fault.arch) && env.disk().resolve(path).path != fault.requester) {
      ranked.emplace_back(path::parent(path) != lib, std::ranges::count(path::relative(path, from), '/'), path);
    }
  }
  std::ranges::sort(ranked);
  std::vector<std::string> found;
  found.reserve(ranked.size());
  for (auto& [elsewhere, distance, path] : ranked) found.push_back(std::move(path));
  drop_aliases(env.disk(), found);
  return found;
}

}  // namespace

bool is_library_for(const Machine& machine, const std::string& path, std::string_view arch) {
  const macho::Slice* slice = machine.slice(path, arch);
  return slice != nullptr && slice->layout.file_type == macho::FileType::dylib && !slice->layout.damage;
}

std::vector<std::string> same_name_libraries(const ActivatedEnv& env, const Fault& fault) {
  return copies_of(env, fault, false);
}

std::vector<std::string> vendored_same_name_libraries(const ActivatedEnv& env, const Fault& fault) {
  return copies_of(env, fault, true);
}

std::vector<std::string> near_names(const ActivatedEnv& env, const Fault& fault) {
  const std::string leaf(path::leaf(fault.load_path));
  std::vector<std::string> found;
  for (const std::string& path : env.inventory().with_stem_of(leaf)) {
    if (python::vendor_of(path).empty() && is_library_for(env.machine(), path, "")) found.push_back(path);
  }
  return found;
}

std::vector<std::string> other_versions(const ActivatedEnv& env, const Fault& fault) {
  const std::string_view leaf = path::leaf(fault.load_path);
  if (env::LibraryName::of(leaf).version.empty()) return {};
  std::vector<std::string> found;
  const auto consider = [&](const std::string& path) {
    constexpr std::size_t enough = 16;
    if (found.size() < enough && env::name_match(path, leaf) == env::NameMatch::other_version &&
        is_library_for(env.machine(), path, "")) {
      found.push_back(path);
    }
  };
  std::set<std::string> folders;
  for (const dyld::Attempt& attempt : fault.attempts) {
    const fs::Resolved& folder = env.disk().resolve(std::string(path::parent(attempt.path)));
    if (attempt.origin == dyld::Origin::fallback || !folder.is_folder() || !folders.insert(folder.path).second) {
      continue;
    }
    for (const std::string& path : same_stem_beside(env.disk(), path::join(folder.path, leaf), leaf)) consider(path);
  }
  if (found.empty()) {
    // A wheel's private copy is no version of the library that everyone else shares.
    for (const std::string& path : env.inventory().with_stem_of(leaf)) {
      if (python::vendor_of(path).empty()) consider(path);
    }
  }
  std::ranges::stable_sort(found, {}, &std::string::size);
  drop_aliases(env.disk(), found);
  return found;
}

std::string in_other_environment(const ActivatedEnv& env, const Fault& fault, const std::string& prefix) {
  const std::string path = path::join(path::join(prefix, "lib"), library_name(fault.load_path));
  return is_library_for(env.machine(), path, fault.arch) ? path : "";
}

std::vector<std::string> in_other_installers(const ActivatedEnv& env, const Fault& fault, bool of_any_arch) {
  std::vector<std::string> found;
  for (const std::string& folder : env.machine().other_library_folders()) {
    std::string path = path::join(folder, library_name(fault.load_path));
    if (is_library_for(env.machine(), path, of_any_arch ? "" : fault.arch)) found.push_back(std::move(path));
  }
  drop_aliases(env.disk(), found);
  return found;
}

std::vector<std::string> outside_libraries(const ActivatedEnv& env, const Fault& fault) {
  const std::string_view name = library_name(fault.load_path);
  std::vector<std::string> found;
  if (const std::optional<env::Venv>& venv = env.environment().venv()) {
    std::string in_base = path::join(path::join(venv->base_prefix, "lib"), name);
    if (is_library_for(env.machine(), in_base, fault.arch)) found.push_back(std::move(in_base));
  }
  if (!fault.requester.empty() && !env.holds(fault.requester)) {
    for (const char* folder :
         {".", "lib", "../lib", "../lib64", "../libexec", "../../lib", "../../../lib", "../Frameworks"}) {
      std::string near = path::normalize(path::join(path::join(path::parent(fault.requester), folder), name));
      if (is_library_for(env.machine(), near, fault.arch)) found.push_back(std::move(near));
    }
  }
  if (has_quirk(name, Quirk::same_in_system)) found.push_back(path::join("/usr/lib", name));
  append(found, in_other_installers(env, fault));
  const std::string& lacking = fault.expected_in;
  std::erase_if(found,
                [&](const std::string& path) { return path == lacking || env.disk().resolve(path).path == lacking; });
  return found;
}

std::vector<std::string> same_stem_beside(const fs::Disk& disk, const std::string& neighbour, std::string_view name) {
  const std::string folder(path::parent(neighbour));
  const std::string stem = text::folded(env::LibraryName::of(name).stem);
  // Listings are sorted by folded name, so the names with one stem lie together.
  const std::vector<fs::Entry>& entries = disk.list(folder);
  const auto before = [&](const fs::Entry& entry) { return text::compare_folded(entry.name, stem) < 0; };
  std::vector<std::string> paths;
  for (auto entry = std::ranges::partition_point(entries, before); entry != entries.end(); ++entry) {
    if (!text::folded(entry->name).starts_with(stem)) break;
    if (text::equal_folded(env::LibraryName::of(entry->name).stem, stem)) {
      paths.push_back(path::join(folder, entry->name));
    }
  }
  return paths;
}

std::string_view library_name(std::string_view load_path) {
  const std::size_t framework = load_path.rfind(".framework/");
  if (framework == std::string_view::npos) return path::leaf(load_path);
  const std::size_t start = load_path.rfind('/', framework) + 1;
  const bool is_frameworks_own = load_path.substr(start, framework - start) == path::leaf(load_path);
  return is_frameworks_own ? load_path.substr(start) : path::leaf(load_path);
}

}  // namespace rpathfix::scan
