// A client writes a package's record and the history last, so one that is killed leaves only files that nobody lists.
// What should be beside them is told by the cached build that they came from. Once the cache is cleaned, the package's
// own dist-info folder still tells, if the client got as far as that.
#include "scan/records/half_linked.h"

#include <optional>
#include <set>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "env/records/wheel.h"
#include "scan/activated_env.h"
#include "scan/hosts/python.h"

namespace rpathfix::scan {
namespace {

/// The folders in site-packages that no record lists.
std::vector<std::string> unlisted_folders(const ActivatedEnv& env, const std::string& site) {
  const env::Packages& installed = env.environment().packages();
  const std::string_view relative_site = path::below(site, env.prefix()).value_or("");
  std::set<std::string_view> listed;
  for (const env::Package* package : installed.all()) {
    const env::FileList& files = installed.files(*package);
    std::string_view last;
    for (std::size_t i = 0; i < files.size(); ++i) {
      const std::string_view below = path::below(files.path(i), relative_site).value_or("");
      if (const std::string_view top = below.substr(0, below.find('/')); top != last) listed.insert(last = top);
    }
  }
  std::vector<std::string> folders;
  for (const fs::Entry& entry : env.disk().list(site)) {
    if (entry.type == fs::FileType::folder && !listed.contains(entry.name))
      folders.push_back(path::join(site, entry.name));
  }
  return folders;
}

/// One of the code files that are there, if others are not. With a `cached` folder, those must have its files' sizes.
std::string sign_of_half(const ActivatedEnv& env, const std::string& site, const env::FileList& files,
                         const std::string& cached) {
  std::string first;
  bool lacks_some = false;
  for (const env::ListedFile file : files) {
    const std::string whole =
        path::join(file.path.starts_with("site-packages/") ? path::parent(site) : env.prefix(), file.path);
    const Need need = need_for(path::below(whole, env.prefix()).value_or(""));
    if (need != Need::code && need != Need::module) continue;
    const fs::Resolved& there = env.disk().resolve(whole);
    lacks_some |= !there;
    if (!there || !env.owners(whole).empty()) continue;
    if (first.empty()) first = whole;
    // The last one may have been left empty.
    const std::uint64_t size = cached.empty() || !file.placeholder.empty() ? 0 : env.disk().stat(there.path).value.size;
    if (size > 0 && size != env.disk().stat(path::join(cached, file.path)).value.size) return {};
  }
  return lacks_some ? first : "";
}

std::optional<AbsentPackage> from_cache(const ActivatedEnv& env, const std::string& site, const std::string& folder) {
  const std::vector<std::string> sources = env::paths_in(env.disk(), folder, ".py");
  if (sources.empty()) return std::nullopt;
  const std::string subdir = env.environment().packages().subdir();
  for (env::Package& cached :
       env.cache().with_file(std::string(path::below(sources.front(), env.prefix()).value_or("")))) {
    if (cached.subdir != subdir && cached.subdir != "noarch") continue;
    const std::string extracted = cached.cache_folders.front();
    std::string sign = sign_of_half(env, site, env.cache().files_in(extracted), extracted);
    if (!sign.empty()) return AbsentPackage{std::move(cached), AbsentPackage::Sign::half_linked, {std::move(sign)}};
  }
  return std::nullopt;
}

std::optional<AbsentPackage> from_dist_info(const ActivatedEnv& env, const std::string& site,
                                            const std::string& folder) {
  const auto read = [&](const char* name) { return env::read_text(env.disk(), path::join(folder, name)); };
  if (!folder.ends_with(".dist-info") || text::trim(read("INSTALLER")) != "conda") return std::nullopt;
  std::string sign =
      sign_of_half(env, site, env::FileList(env::files_in_wheel_record(read("RECORD"), site, env.prefix())), "");
  if (sign.empty()) return std::nullopt;
  const env::Package project = env::package_in_dist_info(folder, read("METADATA"), "");
  return AbsentPackage{
      {text::lower(project.name), project.version}, AbsentPackage::Sign::half_linked, {std::move(sign)}};
}

}  // namespace

std::vector<AbsentPackage> half_linked_packages(const ActivatedEnv& env) {
  const std::string site = python::own_site_packages(env.environment());
  const std::vector<std::string> folders = unlisted_folders(env, site);
  std::vector<AbsentPackage> found;
  std::set<std::string> explained;
  for (const auto find : {from_cache, from_dist_info}) {
    for (const std::string& folder : folders) {
      std::optional<AbsentPackage> half = find(env, site, folder);
      if (half && explained.insert(python::top_level_folder(half->broken.front())).second)
        found.push_back(std::move(*half));
    }
  }
  return found;
}

}  // namespace rpathfix::scan
