// A check has listed the environment's folders already, to find its binaries. So each recorded path is looked up in
// those listings, and in a whole environment that is all: no file is opened. Only a path that the listings lack is then
// looked for on the disk, where another letter case or a link to a folder may yet lead to it.
#include "scan/records/losses.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/lists.h"
#include "base/parallel.h"
#include "base/path.h"
#include "env/formats/reading.h"
#include "env/records/record.h"
#include "scan/activated_env.h"
#include "scan/hosts/python.h"
#include "scan/records/replacement.h"

namespace rpathfix::scan {
namespace {

using How = LostFile::How;
using Type = env::RecordedFile::Type;

/// What one package has lost. A link counts as gone with all the others until that is known to be false.
struct PackageLosses {
  std::vector<LostFile> files;
  std::size_t links_left = 0;
};

/// None of the others is known to point anywhere in particular.
bool is_diverted_python(const ActivatedEnv& env, const env::Package& package, std::string_view relative) {
  if (package.name != "python" || !env::is_one_of(relative, {"bin/python", "bin/python3"})) return false;
  const std::string link = path::join(env.prefix(), relative);
  const std::string target = env.disk().link_target(link);
  return path::is_absolute(target) && !env.holds(env.disk().resolve(target).path) &&
         !env::is_in_package_cache(env.disk(), env.disk().resolve(target).path);
}

std::optional<How> loss_of(const ActivatedEnv& env, const env::ListedFile& file) {
  const std::string whole = path::join(env.prefix(), file.path);
  const fs::Resolved place = env.disk().resolve_parent(whole);
  if (place.error == ENOENT || place.error == ENOTDIR)
    return file.type == Type::link ? How::with_all_links : How::deleted;
  if (place.type == fs::FileType::link && env.disk().resolve(whole).error == ENOENT &&
      is_soft_linked(env.disk(), whole, file.path))
    return How::with_its_cache;
  return std::nullopt;
}

PackageLosses compare(const ActivatedEnv& env, const env::Package& package, bool with_unlisted) {
  PackageLosses losses;
  const Inventory& inventory = env.inventory();
  for (const env::ListedFile file : env.environment().packages().files(package)) {
    if (file.type == Type::folder ||
        (!with_unlisted && (file.path.ends_with(".pyc") || Inventory::passes_over(file.path))))
      continue;
    const std::optional<fs::FileType> listed = inventory.type_at(file.path);
    if (listed && listed != fs::FileType::link) continue;
    std::optional<How> how;
    if (listed && is_diverted_python(env, package, file.path)) {
      how = How::diverted;
    } else if (listed && file.type == Type::link) {
      ++losses.links_left;
      if (with_unlisted || need_for(file.path) >= Need::library) how = loss_of(env, file);
    } else if (listed || with_unlisted || file.type == Type::link || need_for(file.path) != Need::spare) {
      how = loss_of(env, file);
    }
    if (how) losses.files.push_back({path::join(env.prefix(), file.path), &package, need_for(file.path), *how});
  }
  return losses;
}

PackageLosses compare_all(const ActivatedEnv& env, bool with_unlisted) {
  const std::vector<const env::Package*> packages = env.environment().packages().all();
  std::vector<PackageLosses> each(packages.size());
  parallel_for(each.size(), env.machine().setup().jobs,
               [&](std::size_t i) { each[i] = compare(env, *packages[i], with_unlisted); });
  PackageLosses all;
  for (PackageLosses& one : each) {
    append(all.files, std::move(one.files));
    all.links_left += one.links_left;
  }
  return all;
}

/// One package that was deleted whole has lost its links too, and so have the folders that people trim.
bool has_lost_its_links(const PackageLosses& losses) {
  std::vector<const env::Package*> packages;
  for (const LostFile& file : losses.files) {
    if (file.how == How::with_all_links && file.need >= Need::library) packages.push_back(file.package);
  }
  const std::size_t lost = packages.size();
  sort_unique(packages);
  return packages.size() > 1 && lost > losses.links_left;
}

/// Python takes a compiled file of the same name as well.
bool has_compiled_form(const fs::Disk& disk, const std::string& source) {
  const std::string stem = std::string(path::leaf(source.substr(0, source.rfind('.')))) + ".";
  const fs::Resolved& folder = disk.resolve(std::string(path::parent(source)));
  return disk.resolve(source + "c") ||
         (folder && std::ranges::any_of(disk.list(folder.path), [&](const fs::Entry& entry) {
            return entry.name.ends_with(".so") && entry.name.starts_with(stem);
          }));
}

/// Packages that share a folder each bring its __init__.py, and python imports the folder without one.
bool is_namespace_marker(const ActivatedEnv& env, const LostFile& file) {
  if (!file.path.ends_with("/__init__.py")) return false;
  const std::string folder(path::parent(file.path));
  return std::ranges::any_of(env::paths_in(env.disk(), folder), [&](const std::string& entry) {
    const env::Package* owner = env.owner(env.disk().resolve(entry).is_folder() ? entry + "/__init__.py" : entry);
    return owner != nullptr && owner != file.package;
  });
}

}  // namespace

bool is_soft_linked(const fs::Disk& disk, const std::string& link, std::string_view relative) {
  const std::string target = disk.link_target(link);
  const auto is_in_package = [&](std::string_view tail) {
    const std::optional<std::string_view> folder = tail.empty() ? std::nullopt : path::before_tail(target, tail);
    return folder && env::Dist::parse(path::leaf(*folder));
  };
  return path::is_absolute(target) && (is_in_package(relative) || is_in_package(env::noarch_path(relative)));
}

std::string soft_link_to(const ActivatedEnv& env, const std::string& cached_file) {
  if (env.holds(cached_file)) return {};
  for (std::size_t end = cached_file.find('/', 1); end != std::string::npos; end = cached_file.find('/', end + 1)) {
    const std::string relative = cached_file.substr(end + 1);
    std::string link = path::join(env.prefix(), relative);
    if (is_soft_linked(env.disk(), link, relative) && env.disk().resolve(link).path == cached_file &&
        env.owner(link) != nullptr)
      return link;
  }
  return {};
}

std::vector<LostFile> lost_files_of(const ActivatedEnv& env) {
  if (env.loose() || env.packaged() != nullptr) return {};
  PackageLosses losses = compare_all(env, false);
  const bool lost_links = has_lost_its_links(losses);
  // What befell the whole environment is mended whole, with the folders of data.
  if (lost_links || std::ranges::count(losses.files, How::with_its_cache, &LostFile::how) > 0)
    losses = compare_all(env, true);

  const Replacements replacements(env);
  std::vector<LostFile> files;
  for (LostFile& file : losses.files) {
    if (file.how == How::with_all_links && !lost_links) file.how = How::deleted;
    const std::string_view from_prefix = std::string_view(file.path).substr(env.prefix().size());
    if ((file.how == How::deleted && file.need == Need::spare) ||
        (file.how != How::with_its_cache && replacements.has(file)) ||
        (file.need >= Need::library && !python::other_python_of(env.environment(), from_prefix).empty()) ||
        (file.path.ends_with(".py") && file.how == How::deleted && has_compiled_form(env.disk(), file.path)))
      continue;
    if (file.how == How::deleted && is_namespace_marker(env, file)) file.need = Need::optional;
    files.push_back(std::move(file));
  }
  std::ranges::stable_sort(files, {}, &LostFile::path);
  return files;
}

}  // namespace rpathfix::scan
