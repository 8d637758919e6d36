#include "package/local_packages.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/digest.h"
#include "base/limits.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "env/records/conda_version.h"
#include "env/records/requirements.h"
#include "macho/signature.h"

namespace rpathfix::package {
namespace {

bool suits_subdir(const Package& package, std::string_view subdir) {
  return subdir.empty() || package.subdir.empty() || package.subdir == subdir || package.subdir == "noarch";
}

bool may_be_code(std::string_view path) {
  return path.starts_with("bin/") || path.ends_with(".dylib") || text::contains(path::leaf(path), ".so");
}

/// conda 26.7 records the hash of a binary that holds the prefix before it signs it. The signature then vouches for it.
bool was_signed_after_hashing(const env::RecordedFile& file, const Source& content) {
  if (file.expected_sha256() == file.sha256) return false;
  const std::vector<macho::SliceLayout> slices = macho::read_layout(content).slices;
  return !slices.empty() && std::ranges::all_of(slices, [&](const macho::SliceLayout& slice) {
    return !slice.damage && macho::verify_signature(content, slice).state == macho::Verdict::State::valid;
  });
}

bool has_its_code(const fs::Disk& disk, const LocalPackage& local) {
  return std::ranges::all_of(local.files, [&](const env::RecordedFile& file) {
    if (file.path.ends_with(".py")) return static_cast<bool>(disk.resolve_parent(path::join(local.folder, file.path)));
    if (!may_be_code(file.path) || file.type == env::RecordedFile::Type::folder) return true;
    const fs::Resolved place = disk.resolve_parent(path::join(local.folder, file.path));
    const std::string& expected = local.is_installed ? file.expected_sha256() : file.sha256;
    if (!place || expected.empty()) return static_cast<bool>(place);
    // What this user may not read is not known to be damaged.
    const fs::OrErrno<SourcePtr> content = disk.open(place.path);
    return !content || sha256_hex(*content.value) == expected ||
           (local.is_installed && was_signed_after_hashing(file, *content.value));
  });
}

}  // namespace

std::vector<LocalPackage> LocalPackages::named(std::string_view name, std::string_view subdir) const {
  std::vector<LocalPackage> found;
  for (const Package& package : cache_.named(name)) found.push_back({package, package.cache_folders.front()});
  std::map<std::tuple<std::string_view, std::string_view, std::string_view, std::string_view>, std::size_t> copies;
  for (const Environment* other : others_) {
    const Package* package = env::installed_package(*other, name);
    if (package != nullptr &&
        ++copies[{package->version, package->build, package->subdir, package->channel}] <= limits::installed_copies)
      found.push_back({*package, other->prefix(), true});
  }
  std::erase_if(found, [&](const LocalPackage& local) { return !suits_subdir(local.package, subdir); });
  std::ranges::stable_sort(found, is_newer, &LocalPackage::package);
  return found;
}

std::vector<LocalPackage> LocalPackages::copies_of(const Package& wanted) const {
  std::vector<LocalPackage> copies;
  for (const std::string& folder : wanted.cache_folders) {
    if (const std::optional<Package> package = cache_.package_in(folder))
      copies.push_back({*package, package->cache_folders.front()});
  }
  append(copies, named(wanted.name, wanted.subdir));
  std::erase_if(copies, [&](const LocalPackage& local) {
    const Package& package = local.package;
    return package.name != wanted.name || package.version != wanted.version ||
           (!wanted.build.empty() && package.build != wanted.build) || !suits_subdir(package, wanted.subdir);
  });
  return copies;
}

LocalPackage LocalPackages::with_files(LocalPackage local) const {
  const auto home = std::ranges::find(others_, local.folder, &Environment::prefix);
  local.files = (local.is_installed ? (*home)->packages().files(local.package) : cache_.files_in(local.folder)).copy();
  return local;
}

bool LocalPackages::is_intact(const LocalPackage& local) const {
  return intact_.get(local.folder + '\0' + local.package.dist(), [&] { return has_its_code(disk_, local); });
}

bool is_newer(const Package& a, const Package& b) {
  return env::CondaVersion::parse(a.version) > env::CondaVersion::parse(b.version);
}

}  // namespace rpathfix::package
