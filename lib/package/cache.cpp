// A cached file is usually a hard link to the installed one, so damage to one is damage to both. Nothing in a cache is
// therefore taken on trust. A package is known by its own record and not by its folder's name, and a file is restored
// only if it has the recorded hash. The indexes by file name are made on first use, since a healthy check needs none.
#include "package/cache.h"

#include <algorithm>
#include <utility>

#include "base/digest.h"
#include "base/fail.h"
#include "base/lists.h"
#include "base/parallel.h"
#include "base/path.h"
#include "env/formats/reading.h"
#include "env/places/locations.h"
#include "env/places/set_aside.h"
#include "env/records/record.h"
#include "env/records/record_parser.h"
#include "env/settings/condarc.h"
#include "package/archive.h"
#include "package/placeholder.h"

namespace rpathfix::package {
namespace {

/// conda and pixi keep packages side by side. mamba 2.6 files them under their channel's URL, a folder for each part.
/// Adds to `archives` those that are not extracted.
std::vector<std::string> extracted_below(const fs::Disk& disk, const std::string& root,
                                         std::vector<std::string>& archives) {
  constexpr std::size_t deepest = 24;
  std::vector<std::string> packages;
  std::vector<std::pair<std::string, std::size_t>> waiting = {{root, 0}};
  while (!waiting.empty()) {
    const auto [folder, depth] = std::move(waiting.back());
    waiting.pop_back();
    for (const fs::Entry& entry : disk.list(folder)) {
      std::string child = path::join(folder, entry.name);
      if (entry.type != fs::FileType::folder) {
        const std::string_view stem = archive_stem(child);
        if (!stem.empty() && !disk.resolve(std::string(stem))) archives.push_back(std::move(child));
        continue;
      }
      const bool named_as_package = env::Dist::parse(entry.name).has_value();
      if (named_as_package && disk.resolve(child + "/info").is_folder()) {
        packages.push_back(std::move(child));
      } else if (depth < deepest && !(depth == 0 && named_as_package)) {
        waiting.emplace_back(std::move(child), depth + 1);
      }
    }
  }
  return packages;
}

std::optional<Package> package_extracted_in(const fs::Disk& disk, const std::string& folder) {
  // Only the first names the channel.
  for (const char* name : {"info/repodata_record.json", "info/index.json"}) {
    const env::Json record = env::read_json(disk, path::join(folder, name));
    if (record["name"].string().empty()) continue;
    Package package = env::package_in_record(record);
    package.cache_folders = {folder};
    return package;
  }
  return std::nullopt;
}

env::FileList listed_in(const fs::Disk& disk, const std::string& folder) {
  try {
    env::ParsedRecord paths = env::parse_record(env::read_text(disk, folder + "/info/paths.json"));
    if (paths.fields.is_object()) return std::move(paths.files);
  } catch (const Error& error) {
    rethrow_if_read_failed(error);
  }
  return env::FileList(env::files_in_old_info(env::read_text(disk, folder + "/info/files"),
                                              env::read_text(disk, folder + "/info/has_prefix")));
}

std::optional<ArchiveInfo> info_of_archive(const fs::Disk& disk, const std::string& path) {
  const fs::OrErrno<SourcePtr> file = disk.open(path);
  const std::optional<ArchiveFormat> format = format_in_name(path);
  return file && format ? read_archive_info(*file.value, *format) : std::nullopt;
}

/// A flat cache has one folder name for the builds of every subdir.
bool same_build(const Package& a, const Package& b) {
  return a.name == b.name && a.version == b.version && a.build == b.build &&
         (a.subdir == b.subdir || a.subdir.empty() || b.subdir.empty());
}

/// Null if the cached file is not the one that was installed. `listed` is the cache's own word about it.
SourcePtr verified_content(const SourcePtr& cached, const env::RecordedFile& recorded, const env::RecordedFile& listed,
                           const std::string& prefix) {
  const env::RecordedFile& rule = recorded.placeholder.empty() ? listed : recorded;
  const auto installed = [&] { return replace_placeholder(cached, rule.placeholder, rule.mode, prefix); };
  const bool has_placeholder = !rule.placeholder.empty();

  // Without a placeholder, what was installed is what was packaged.
  std::string expected = has_placeholder ? recorded.sha256 : recorded.expected_sha256();
  if (expected.empty()) expected = listed.sha256;
  if (expected.empty()) {
    if (recorded.sha256_in_prefix.empty()) fail(errc::not_found, "no hash was recorded to check the cached copy by");
    SourcePtr content = installed();
    if (sha256_hex(*content) == recorded.sha256_in_prefix) return content;
  } else if (sha256_hex(*cached) == expected) {
    return installed();
  }
  return nullptr;
}

}  // namespace

Cache::Cache(const Environment& environment, Variables variables)
    : environment_(environment), variables_(std::move(variables)) {}

std::optional<Package> Cache::package_in(const std::string& folder) const {
  const fs::Resolved& real = environment_.disk().resolve(folder);
  return real.is_folder() ? package_extracted_in(environment_.disk(), real.path) : std::nullopt;
}

const std::vector<std::string>& Cache::roots() const {
  return roots_.get([&] {
    // A setting replaces the default caches, but what was put in them before is as good as ever.
    const fs::Disk& disk = environment_.disk();
    std::vector<std::string> prefixes = env::all_roots(disk, variables_, environment_.prefix());
    std::vector<std::string> folders = env::folders_in_variable(variables_, "CONDA_PKGS_DIRS", ',');
    for (const std::string& root : prefixes) folders.push_back(path::join(root, "pkgs"));
    prefixes.push_back(environment_.prefix());
    append(folders, env::Condarc(disk, variables_, prefixes).folders("pkgs_dirs"));
    for (const char* usual : {"~/.conda/pkgs", "~/.mamba/pkgs", "$PIXI_CACHE_DIR/pkgs", "$RATTLER_CACHE_DIR/pkgs",
                              "~/Library/Caches/rattler/cache/pkgs"}) {
      folders.push_back(env::expand_path(usual, variables_));
    }
    return env::real_folders(disk, folders);
  });
}

const Cache::Contents& Cache::contents() const {
  return contents_.get([&] {
    Contents found;
    for (const std::string& root : roots())
      append(found.extracted, extracted_below(environment_.disk(), root, found.archives));
    found.extracted = env::real_folders(environment_.disk(), found.extracted);
    return found;
  });
}

const std::vector<std::string>& Cache::folders_of(const Package& package) const {
  const std::string dist = fmt::format("{}-{}-{}", package.name, package.version, package.build);
  return folders_.get(path::join(package.subdir, dist), [&] {
    std::vector<std::string> folders = package.cache_folders;
    for (const std::string& folder : extracted()) {
      if (path::leaf(folder).starts_with(dist)) folders.push_back(folder);  // pixi may add a hash.
    }
    folders = env::real_folders(environment_.disk(), folders);
    std::erase_if(folders, [&](const std::string& folder) {
      const std::optional<Package> cached = package_extracted_in(environment_.disk(), folder);
      return !cached || !same_build(*cached, package);
    });
    return folders;
  });
}

Restored Cache::restore(const env::Owner& owner) const {
  if (owner.package->is_wheel()) return {.refusal = "a wheel is not kept in the package cache"};
  std::optional<Restored> first_refusal;
  for (const std::string& folder : folders_of(*owner.package)) {
    Restored restored;
    try {
      restored = restore_from(folder, owner.file);
    } catch (const Error& error) {
      rethrow_if_read_failed(error);
      restored.refusal = error.what();
    }
    if (restored) return restored;
    if (!first_refusal) first_refusal = std::move(restored);
  }
  return first_refusal.value_or(Restored{.refusal = "the package is no longer in the package cache"});
}

Restored Cache::restore_from(const std::string& folder, const env::RecordedFile& recorded) const {
  const fs::Disk& disk = environment_.disk();
  const env::FileList& files = files_in(folder);
  std::optional<env::RecordedFile> listed = files.find(recorded.path);
  if (!listed) listed = files.find(env::noarch_path(recorded.path));
  if (!listed) fail(errc::not_found, "the cached package does not list the file");

  const fs::Resolved cached = disk.resolve_parent(path::join(folder, listed->path));
  if (!cached || !path::is_within(cached.path, folder)) fail(errc::not_found, "the cached copy is gone too");
  // An old record gives neither a type nor a hash, so there a link is taken on trust.
  const bool is_link = cached.type == fs::FileType::link;
  const bool wants_link = recorded.type == env::RecordedFile::Type::link ||
                          listed->type == env::RecordedFile::Type::link ||
                          (is_link && recorded.expected_sha256().empty() && listed->sha256.empty());
  if (wants_link != is_link) {
    return {.refusal = "the cached copy is not the kind of file that was recorded", .damaged_folder = folder};
  }

  Restored restored;
  if (is_link) {
    restored.link_target = disk.link_target(cached.path);
    if (restored.link_target.empty()) fail(errc::malformed, "the cached link cannot be read");
    return restored;
  }
  if (!disk.open(cached.path)) fail(errc::malformed, "the cached copy cannot be opened");
  const SourcePtr packaged = disk.content(cached.path);
  restored.content = verified_content(packaged, recorded, *listed, environment_.prefix());
  if (!restored.content) {
    return {.refusal = "the cached copy does not match the package's record either", .damaged_folder = folder};
  }
  restored.prefix_replaced = restored.content != packaged;
  restored.mode = disk.stat(cached.path).value.mode & 0777U;  // No hash vouches for a setuid bit.
  return restored;
}

std::vector<Package> Cache::extracted_with_leaf(std::string_view leaf) const {
  const fs::Disk& disk = environment_.disk();
  const std::vector<std::string>& folders = extracted();
  const env::PathIndex& index = index_.get([&] {
    std::vector<env::PathIndex> parts(folders.size());
    parallel_for(parts.size(), environment_.jobs(),
                 [&](std::size_t i) { parts[i].add(i, listed_in(disk, folders[i])); });
    env::PathIndex built;
    for (const env::PathIndex& part : parts) built.add(part);
    built.finish();
    return built;
  });

  std::vector<Package> found;
  for (const std::size_t i : index.lists_with(leaf)) {
    std::optional<Package> package = package_extracted_in(disk, folders[i]);
    if (package && !files_in(folders[i]).with_leaf(leaf).empty()) found.push_back(std::move(*package));
  }
  return found;
}

std::vector<Package> Cache::archived_with_leaf(std::string_view leaf) const {
  const std::vector<std::string>& archives = contents().archives;
  const env::PathIndex& index = archive_index_.get([&] {
    env::PathIndex built;
    for (std::size_t i = 0; i < archives.size(); ++i) {
      if (const std::optional<ArchiveInfo> info = info_of_archive(environment_.disk(), archives[i]))
        built.add(i, env::FileList(info->files));
    }
    built.finish();
    return built;
  });

  std::vector<Package> found;
  for (const std::size_t i : index.lists_with(leaf)) {
    std::optional<ArchiveInfo> info = info_of_archive(environment_.disk(), archives[i]);
    if (info && !env::FileList(info->files).with_leaf(leaf).empty()) found.push_back(std::move(info->package));
  }
  return found;
}

std::vector<Package> Cache::with_leaf(std::string_view leaf) const {
  std::vector<Package> found = extracted_with_leaf(leaf);
  if (found.empty()) found = archived_with_leaf(leaf);
  std::ranges::stable_sort(found, {}, &Package::name);
  return found;
}

std::vector<Package> Cache::named(std::string_view name) const {
  std::vector<Package> found;
  for (const std::string& folder : extracted()) {
    if (!path::leaf(folder).starts_with(std::string(name) + "-") || env::is_set_aside(folder)) continue;
    std::optional<Package> package = package_extracted_in(environment_.disk(), folder);
    if (package && package->name == name) found.push_back(std::move(*package));
  }
  return found;
}

std::vector<Package> Cache::with_file(const std::string& relative) const {
  const fs::Disk& disk = environment_.disk();
  const std::string in_noarch = env::noarch_path(relative);
  std::vector<Package> found;
  for (const std::string& folder : extracted()) {
    const auto has = [&](const std::string& file) { return !file.empty() && disk.stat(path::join(folder, file)); };
    if (env::is_set_aside(folder) || (!has(relative) && !has(in_noarch))) continue;
    if (std::optional<Package> package = package_extracted_in(disk, folder)) found.push_back(std::move(*package));
  }
  return found;
}

const env::FileList& Cache::files_in(const std::string& folder) const {
  return files_.get(folder, [&] { return listed_in(environment_.disk(), folder); });
}

}  // namespace rpathfix::package
