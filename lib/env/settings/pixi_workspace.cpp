#include "env/settings/pixi_workspace.h"

#include <algorithm>

#define TOML_ENABLE_SIMD 0  // A manifest is small, and those headers suit only the compiler that they came with.
#include <toml++/toml.h>

#include "base/fail.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "env/formats/yaml.h"
#include "env/places/locations.h"
#include "env/records/record.h"

namespace rpathfix::env {
namespace {

using TomlNode = toml::node_view<const toml::node>;

toml::table pixi_table_in(const std::string& text) {
  // The parser bounds the depth of brackets, but not that of a dotted key.
  const auto is_deep = [](std::string_view line) {
    return std::cmp_greater(std::ranges::count(line, '.'), limits::path_bytes);
  };
  try {
    const toml::table file = std::ranges::any_of(text::split(text, '\n'), is_deep) ? toml::table() : toml::parse(text);
    return file["tool"]["pixi"].is_table() ? *file["tool"]["pixi"].as_table() : file;
  } catch (const toml::parse_error&) {
    return {};
  }
}

std::vector<std::string> features_in(const toml::node& environment) {
  std::vector<std::string> features;
  if (const toml::array* list =
          environment.is_array() ? environment.as_array() : TomlNode(environment)["features"].as_array()) {
    for (const toml::node& feature : *list) features.push_back(feature.value_or(std::string()));
  }
  return features;
}

}  // namespace

std::string pixi_manifest_of(const Environment& environment) {
  const std::string recorded =
      read_json(environment.disk(), environment.prefix() + "/conda-meta/pixi")["manifest_path"].string();
  const std::string root = root_of(environment.prefix());
  // The record is out of date once the workspace has moved.
  const bool has_moved = path::leaf(root) == ".pixi" && path::parent(recorded) != path::parent(root);
  return has_moved ? std::string(path::parent(root)) : recorded;
}

PixiWorkspace::PixiWorkspace(const Environment& environment)
    : name_(path::leaf(environment.prefix())), platform_(environment.packages().subdir()) {
  const fs::Disk& disk = environment.disk();
  const std::string manifest = pixi_manifest_of(environment);
  const std::string folder = manifest.ends_with(".toml") ? std::string(path::parent(manifest)) : manifest;
  for (const std::string& file : {manifest, folder + "/pixi.toml", folder + "/pyproject.toml"}) {
    if (manifest_.empty()) manifest_ = read_text(disk, file);
  }
  try {
    const std::string subdir = platform_;
    for (const auto& [platform, urls] :
         Yaml(read_text(disk, folder + "/pixi.lock")).lists({"environments", name_, "packages"}, "conda")) {
      std::vector<Package> packages;
      for (const std::string& url : urls) packages.push_back(package_at_url(url).value_or(Package()));
      if (std::ranges::count(packages, subdir, &Package::subdir) == 0) continue;
      platform_ = platform;
      locked_ = std::move(packages);
    }
  } catch (const Error& error) {
    rethrow_if_read_failed(error);
  }
}

const Package* PixiWorkspace::locked(const std::string& name) const {
  const auto found = std::ranges::find(locked_, name, &Package::name);
  return found == locked_.end() ? nullptr : &*found;
}

std::string PixiWorkspace::feature_for(const std::vector<std::string>& names) const {
  const toml::table manifest = pixi_table_in(manifest_);
  const TomlNode own = manifest["environments"][name_];
  if (!own) return {};
  std::vector<std::string> features = features_in(*own.node());
  std::erase_if(features, [](const std::string& feature) { return feature.starts_with('-'); });
  // An environment meets the specs of all its features, so one that names the package already must be the one to
  // change.
  const auto names_one = [&](TomlNode feature) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      return feature["dependencies"][name] || feature["pypi-dependencies"][name] ||
             feature["target"][platform_]["dependencies"][name];
    });
  };
  for (const std::string& feature : features) {
    if (names_one(manifest["feature"][feature])) return feature;
  }
  if (features.empty() || (!own["no-default-feature"].value_or(false) && names_one(TomlNode(manifest)))) return {};
  return std::ranges::min(features, {}, [&](const std::string& feature) {
    std::size_t users = 0;
    for (const auto& [name, other] : *manifest["environments"].as_table())
      users += std::ranges::count(features_in(other), feature);
    return users;
  });
}

}  // namespace rpathfix::env
