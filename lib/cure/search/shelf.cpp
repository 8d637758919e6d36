#include "cure/search/shelf.h"

#include <algorithm>
#include <memory>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "env/records/conda_version.h"
#include "env/records/match_spec.h"

namespace rpathfix::cure {
namespace {

constexpr int most_failures_in_a_row = 3;

}  // namespace

Shelf::Shelf(scan::ActivatedEnvPtr env, const installers::Site& site, const Catalog& catalog, std::string subdir)
    : env_(std::move(env)), site_(site), catalog_(catalog), subdir_(std::move(subdir)) {
  for (const Package* package : env_->environment().packages().all()) {
    if (is_conda_package(package) && !package->channel_argument.empty()) channels_.push_back(package->channel_argument);
  }
  sort_unique(channels_);
}

bool Shelf::can_fetch() const {
  return catalog_.fetch && site_.client() != env::Client::pixi && site_.client() != env::Client::pixi_global;
}

bool Shelf::suits_this_mac(const Package& build) const {
  const auto is_too_new = [&](const std::string& text) {
    const std::optional<env::MatchSpec> spec = text.starts_with("__osx") ? env::MatchSpec::parse(text) : std::nullopt;
    return spec && !spec->admits_version(env_->settings().macos.str());
  };
  const auto is_for_other_system = [](const std::string& name) {
    return env::is_one_of(name, {"__linux", "__win", "__glibc"});
  };
  return (build.is_wheel() || env::is_one_of(build.subdir, {subdir_, "noarch"})) &&
         std::ranges::none_of(build.specs, is_too_new) && std::ranges::none_of(build.constrains, is_too_new) &&
         std::ranges::none_of(build.depends, is_for_other_system);
}

std::string Shelf::ask(std::string_view kind, const std::function<void()>& request) {
  int& failures = failures_in_a_row_[kind];
  if (failures == most_failures_in_a_row) return fmt::format("the last {} {} had failed", failures, kind);
  try {
    request();
    failures = 0;
    return {};
  } catch (const Error& error) {
    // The caller's failure to list or fetch one thing is a result. Its wish to stop is not.
    if (error.code() == errc::cancelled) throw;
    ++failures;
    return error.what();
  }
}

const std::vector<Package>& Shelf::listed(const Query& query) {
  const auto [place, is_new] = listed_.try_emplace((query.is_wheel ? "pip " : "") + query.name);
  std::vector<Package>& builds = place->second;
  if (!is_new) return builds;
  const std::string why =
      ask(query.is_wheel ? "listings of wheels" : "listings", [&] { builds = catalog_.list(query); });
  if (!why.empty() &&
      std::ranges::none_of(complaints_, [&](const std::string& said) { return text::contains(said, why); }))
    complaints_.push_back(fmt::format("The builds of {} could not be listed, since {}.", query.name, why));
  std::set<std::string> seen;
  // A channel may have one build in both formats.
  std::erase_if(builds, [&](const Package& build) {
    return (!query.is_wheel && build.name != query.name) || !suits_this_mac(build) ||
           !seen.insert(build.channel + " " + key_of(build)).second;
  });
  std::ranges::stable_sort(builds, {}, [](const Package& build) {
    return std::tuple(env::CondaVersion::parse(build.version), build.timestamp);
  });
  return builds;
}

const std::vector<Package>& Shelf::builds_of(const std::string& name) {
  return listed({name, subdir_, channels_, false,
                 installers::spell(site_, {installers::ListBuilds{{.name = name}, subdir_, channels_}}).steps});
}

const std::vector<Package>& Shelf::releases_of(const Package& wheel) {
  const installers::ListBuilds action = {wheel, subdir_, {}, env_->settings().macos};
  return listed({wheel.name, subdir_, {}, true, installers::spell(site_, {action}).steps});
}

package::LocalPackages Shelf::local_packages() const {
  std::vector<const env::Environment*> others;
  for (const std::string& prefix : env_->neighbours()) others.push_back(&env_->machine().environment(prefix));
  return {env_->disk(), env_->cache(), std::move(others)};
}

bool Shelf::is_on_disk(const Package& build) {
  const auto [place, is_new] = on_disk_.try_emplace(build.name);
  if (is_new) {
    for (const package::LocalPackage& local : local_packages().named(build.name, subdir_))
      place->second.insert(key_of(local.package));
  }
  return place->second.contains(key_of(build)) || copies_.contains(key_of(build));
}

std::optional<package::LocalPackage> Shelf::intact_copy(const Package& build, const std::string& folder) const {
  const package::LocalPackages local = local_packages();
  Package wanted = build;
  if (!folder.empty()) wanted.cache_folders = {folder};
  for (package::LocalPackage& copy : local.copies_of(wanted)) {
    copy = local.with_files(std::move(copy));
    if (!local.is_intact(copy)) {
      // The client would link that copy, damage and all.
      if (!copy.is_installed) break;
      continue;
    }
    // The channel's record has the requirements of today, and the archive's those of the day that it was built.
    const bool is_noarch_python = copy.package.is_noarch_python;
    copy.package = build;
    copy.package.is_noarch_python = is_noarch_python;
    return std::move(copy);
  }
  return std::nullopt;
}

std::optional<std::string> Shelf::download(const Package& build) {
  std::string& failure = failures_[key_of(build)];
  if (downloads_ >= catalog_.most_downloads || bytes_ + build.size > catalog_.most_bytes) {
    is_spent_ = true;
    return std::nullopt;
  }
  const installers::Download action = {build, subdir_, channels_, catalog_.scratch, env_->settings().macos};
  std::string place;
  failure = ask(build.is_wheel() ? "downloads of wheels" : "downloads", [&] {
    ++downloads_;
    bytes_ += build.size;
    place = catalog_.fetch(build, installers::spell(site_, {action}).steps);
  });
  if (!failure.empty()) return std::nullopt;
  env_ = env_->with_view(env_->disk().view());
  failure = "no intact copy of it came into a known package cache";
  return place;
}

const package::LocalPackage* Shelf::copy_of(const Package& build) {
  const std::string key = key_of(build);
  if (const auto known = copies_.find(key); known != copies_.end()) return &known->second;
  if (!failures_.try_emplace(key).second) return nullptr;
  std::optional<package::LocalPackage> copy = intact_copy(build, "");
  if (const std::optional<std::string> folder = copy || !can_fetch() ? std::nullopt : download(build))
    copy = intact_copy(build, *folder);
  return copy ? &copies_.emplace(key, std::move(*copy)).first->second : nullptr;
}

std::optional<package::Unpacked> Shelf::wheel_of(const Package& release) {
  const std::optional<std::string> place = catalog_.fetch ? download(release) : std::nullopt;
  std::string& failure = failures_[key_of(release)];
  if (!place) return std::nullopt;
  const auto is_it = [&](const std::string& file) {
    const std::vector<std::string_view> parts = text::split(path::leaf(file), '-');
    return parts.size() > 2 && env::same_package_name(parts[0], release.name) && parts[1] == release.version;
  };
  const Words files = place->empty() ? env::paths_in(env_->disk(), catalog_.scratch, ".whl") : Words{*place};
  const auto file = place->empty() ? std::ranges::find_if(files, is_it) : files.begin();
  failure = "its wheel is not where it was to be downloaded";
  if (file == files.end()) return std::nullopt;
  try {
    const SourcePtr archive = env_->disk().content(*file);
    bytes_ += release.size == 0 ? archive->size() : 0;
    return package::unpack(*archive, *file, std::make_shared<fs::TemporaryFile>(), [] {});
  } catch (const Error& error) {
    failure = error.what();
    return std::nullopt;
  }
}

}  // namespace rpathfix::cure
