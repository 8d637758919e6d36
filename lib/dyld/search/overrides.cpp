#include "dyld/search/overrides.h"

#include <optional>

#include <fmt/format.h>

#include "base/text.h"
#include "dyld/checks/platform.h"
#include "dyld/checks/slice_choice.h"
#include "dyld/config.h"
#include "dyld/search/system_libraries.h"

namespace rpathfix::dyld {
namespace {

/// Expands the @ prefixes in a value of LC_DYLD_ENVIRONMENT.
std::vector<std::string> embedded_elements(const Config& config, const std::string& program, std::string_view value) {
  const bool expands = text::contains(value, "@");
  const std::string_view folder = std::string_view(program).substr(0, program.rfind('/'));
  std::vector<std::string> elements;
  for (const std::string_view element : text::split(value, ':')) {
    if (element.starts_with('@') && !config.permissions.at_paths) continue;
    if (element.starts_with("@executable_path/") || element.starts_with("@loader_path/")) {
      elements.push_back(std::string(folder).append(element.substr(element.find('/'))));
    } else if (expands && config.profile.loses_embedded_elements()) {
      elements = {program};  // A slip in dyld-940 DyldProcessConfig.cpp, addEnvVar.
    } else {
      elements.emplace_back(element);
    }
  }
  if (elements.empty() && !config.profile.has_old_loader()) elements.emplace_back();
  return elements;
}

bool may_embed(const Config& config, std::string_view name) {
  return name.starts_with("DYLD_") && (name.ends_with("_PATH") || !config.profile.embeds_only_path_variables()) &&
         (config.permissions.embedded_variables || !config.profile.guards_embedded_variables());
}

/// The environment's elements, then the program's. Empty ones are kept. `name` must be a literal.
Elements elements_of(const Config& config, std::string_view name) {
  Elements elements;
  const auto variable = config.settings.variables.find(name);
  if (variable != config.settings.variables.end() && config.permissions.path_variables) {
    for (const std::string_view element : text::split(variable->second, ':')) {
      elements.push_back({std::string(element), name});
    }
  }
  if (!config.program || !may_embed(config, name)) return elements;
  const std::string key = std::string(name) + '=';
  for (const std::string_view setting : config.program->slice->environment) {
    if (!setting.starts_with(key)) continue;
    for (std::string& element : embedded_elements(config, config.program->path, setting.substr(key.size()))) {
      elements.push_back({std::move(element), name, true});
    }
  }
  return elements;
}

/// The folders that apply without DYLD_FALLBACK_*_PATH. macOS 11 also looks in the home folder.
Folders default_fallbacks_of(const Config& config) {
  Folders folders;
  if (config.permissions.classic_fallbacks) {
    const bool old = config.profile.has_old_loader();
    const std::string home = value_of(config.settings.variables, "HOME");
    if (old && !home.empty()) folders = {{{home + "/lib"}}, {{home + "/Library/Frameworks"}}};
    folders.libraries.push_back({"/usr/local/lib"});
    folders.frameworks.push_back({"/Library/Frameworks"});
    if (old) folders.frameworks.push_back({"/Network/Library/Frameworks"});
  }
  folders.libraries.push_back({"/usr/lib"});
  folders.frameworks.push_back({"/System/Library/Frameworks"});
  return folders;
}

const macho::Slice* dylib_at(const Config& config, const std::string& path) {
  const fs::Resolved& real = config.resolve(path);
  if (!real.is_file()) return nullptr;
  const macho::Image& image = config.store.get(config.disk, real.path).image();
  // dyld does not look at the architecture of a thin file here.
  const macho::Slice* slice = image.format == macho::Format::thin
                                  ? &image.slices.front()
                                  : choose_library_slice(image, config.arch, config.profile);
  const bool usable =
      slice != nullptr && slice->layout.file_type == macho::FileType::dylib && platform_of(*slice).id == platform_macos;
  return usable ? slice : nullptr;
}

/// See dyld-1042.1 DyldProcessConfig.cpp, checkVersionedPath.
void offer_version(const Config& config, Element file, Overrides& overrides) {
  const macho::Slice* library = dylib_at(config, file.text);
  if (library == nullptr) return;
  const std::string& name = library->install_name;
  const macho::Slice* installed = dylib_at(config, name);
  if (installed == nullptr && !config.cache.find(name) && !config.cache.might_have(name)) {
    // With nothing to compare with, the first stands in. macOS 11 comes to these folders last instead.
    if (!config.profile.has_old_loader()) overrides.newer_versions.try_emplace(name, std::move(file));
    return;
  }
  const SystemLibrary* known = find_system_library(name);
  const std::optional<Version> to_beat = installed != nullptr ? installed->current_version
                                         : known != nullptr   ? known->current_version
                                                              : std::nullopt;
  if (!to_beat || library->current_version <= *to_beat) return;
  const auto [rival, is_first] = overrides.newer_versions.try_emplace(name, file);
  if (!is_first && library->current_version > dylib_at(config, rival->second.text)->current_version) {
    rival->second = std::move(file);
  }
}

/// In the folders of DYLD_VERSIONED_*_PATH, the highest current version stands in for its install name.
void find_newer_versions(const Config& config, Overrides& overrides) {
  constexpr std::string_view extension = ".framework";
  for (const bool framework : {false, true}) {
    for (const Element& folder : overrides.versioned.of(framework)) {
      for (const fs::Entry& entry : config.disk.list(config.resolve(folder.text).path)) {
        if (entry.type != (framework ? fs::FileType::folder : fs::FileType::regular)) continue;
        std::string file = fmt::format("{}/{}", folder.text, entry.name);
        if (framework && !entry.name.ends_with(extension)) continue;
        if (framework) file += '/' + entry.name.substr(0, entry.name.size() - extension.size());
        offer_version(config, {std::move(file), folder.variable, folder.embedded}, overrides);
      }
    }
  }
}

}  // namespace

bool Overrides::unseat_cache() const {
  return !first.libraries.empty() || !first.frameworks.empty() || !newer_versions.empty() || !inserted.empty() ||
         !suffixes.empty();
}

Overrides read_overrides(const Config& config) {
  const auto read = [&](std::string_view name) { return elements_of(config, name); };
  Overrides overrides{.first = {read("DYLD_LIBRARY_PATH"), read("DYLD_FRAMEWORK_PATH")},
                      .fallbacks = {read("DYLD_FALLBACK_LIBRARY_PATH"), read("DYLD_FALLBACK_FRAMEWORK_PATH")},
                      .default_fallbacks = default_fallbacks_of(config),
                      .versioned = {read("DYLD_VERSIONED_LIBRARY_PATH"), read("DYLD_VERSIONED_FRAMEWORK_PATH")},
                      .suffixes = read("DYLD_IMAGE_SUFFIX"),
                      .inserted = read("DYLD_INSERT_LIBRARIES")};
  if (overrides.inserted.size() == 1 && overrides.inserted.front().text.empty()) overrides.inserted.clear();
  if (config.profile.has_old_loader()) {
    overrides.ld_library_path = read("LD_LIBRARY_PATH");
    overrides.roots = read("DYLD_ROOT_PATH");
  }
  if (config.permissions.path_variables || config.profile.always_reads_versioned_folders())
    find_newer_versions(config, overrides);
  return overrides;
}

}  // namespace rpathfix::dyld
