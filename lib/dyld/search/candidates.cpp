// Two layers, as in dyld. The outer one makes variants of the load path from the variables, the cryptex and the
// fallbacks (dyld-1066.8 DyldProcessConfig.cpp, forEachPathVariant). The inner one expands the @ prefix of each variant
// (Loader.cpp, forEachResolvedAtPathVar).
#include "dyld/search/candidates.h"

#include <algorithm>

#include "base/path.h"
#include "dyld/search/load_path.h"

namespace rpathfix::dyld {
namespace {

constexpr std::string_view cryptex = "/System/Volumes/Preboot/Cryptexes/OS";

class Lister {
 public:
  Lister(const Config& config, const ImageList& images, const Request& request, const std::string& load_path,
         const Visit& visit)
      : config_(config),
        profile_(config.profile),
        overrides_(config.overrides),
        images_(images),
        request_(request),
        load_path_(load_path),
        name_(search_name(load_path, config.overrides.suffixes)),
        visit_(visit) {}

  /// In dyld's order: DYLD_LIBRARY_PATH, a versioned override, the load path, and then the fallbacks.
  bool list() const {
    if (in_folders(overrides_.first.of(name_.is_framework))) return true;
    if (const auto newer = overrides_.newer_versions.find(load_path_); newer != overrides_.newer_versions.end()) {
      return expand(Candidate::from(newer->second, newer->second.text));
    }
    return on_disk_and_in_cryptex() || load_path_itself() || in_fallback_folders();
  }

 private:
  Candidate as_written() const {
    return {load_path_, is_file_relative(load_path_) ? Origin::working_directory : Origin::load_path};
  }

  bool in_folders(const Elements& folders) const {
    return std::ranges::any_of(
        folders, [&](const Element& folder) { return try_variant(Candidate::from(folder, name_.in(folder))); });
  }

  bool on_disk_and_in_cryptex() const {
    if (!profile_.tries_disk_and_cryptex_first(load_path_)) return false;
    Candidate on_disk = as_written();
    on_disk.disk_only = true;
    return try_variant(on_disk) || try_variant({std::string(cryptex) + load_path_, Origin::cryptex});
  }

  bool load_path_itself() const {
    const Candidate plain = as_written();
    if (try_suffixes(plain)) return true;
    if (!request_.as_dlopen || !is_file_relative(load_path_)) return expand(plain);

    // dlopen also tries a relative name against the rpaths.
    if (expand({std::string(at_rpath) + load_path_})) return true;
    if (!profile_.dlopen_tries_usr_lib()) return visit_(plain);
    return visit_({"/usr/lib/" + load_path_, Origin::fallback}) || (config_.permissions.at_paths && visit_(plain));
  }

  /// Whether there are any depends on the requester's SDK, and for dlopen on the form of the name.
  bool in_fallback_folders() const {
    const bool only_suffixed = request_.is_dlopen() && !is_leaf_name(load_path_) && !name_.is_framework &&
                               !profile_.dlopen_path_has_library_fallbacks();
    if (only_suffixed && !profile_.dlopen_path_has_suffixed_fallbacks()) return false;
    const bool obeys_variable =
        !request_.is_dlopen() || is_leaf_name(request_.load_path) || profile_.dlopen_path_obeys_fallback_variables();
    const Elements* folders = &overrides_.fallbacks.of(name_.is_framework);
    if (folders->empty() || !obeys_variable) {
      const bool has_requester = request_.requester && request_.kind != Search::Kind::inserted;
      if (!profile_.has_default_fallbacks(has_requester ? images_[*request_.requester].slice : nullptr)) return false;
      folders = &overrides_.default_fallbacks.of(name_.is_framework);
    }
    return std::ranges::any_of(*folders, [&](const Element& folder) {
      const Candidate fallback = Candidate::from(folder, name_.in(folder));
      return fallback.path != load_path_ && (only_suffixed ? try_suffixes(fallback) : try_variant(fallback));
    });
  }

  bool try_variant(const Candidate& variant) const { return try_suffixes(variant) || expand(variant); }

  /// The path with each DYLD_IMAGE_SUFFIX, which comes before the plain one.
  bool try_suffixes(const Candidate& variant) const {
    return std::ranges::any_of(overrides_.suffixes, [&](const Element& suffix) {
      return expand(Candidate::from(suffix, with_suffix(variant.path, suffix.text)));
    });
  }

  bool expand(const Candidate& variant) const {
    const std::string& path = variant.path;
    if (!path.starts_with('@')) return visit_(variant);
    const bool inserted = request_.kind == Search::Kind::inserted;
    if (path.starts_with(at_rpath)) return inserted ? visit_(variant) : through_rpaths(variant);
    if (const auto rest = after_prefix(path, at_loader_path); rest && request_.requester && !inserted) {
      const LoadedImage& requester = images_[*request_.requester];
      return visit_(variant.at(beside(requester.path, *rest))) || above_versions(variant, requester, *rest);
    }
    const std::optional<std::string> expanded = from_executable(path);
    return expanded && visit_(variant.at(*expanded));
  }

  /// For an old framework, @loader_path is also the folder above Versions.
  bool above_versions(const Candidate& variant, const LoadedImage& requester, std::string_view rest) const {
    constexpr std::string_view versions = "/Versions/";
    const std::string& install_name = requester.slice->install_name;
    if (is_leaf_name(install_name) || !profile_.retries_above_versions(*requester.slice)) return false;
    const std::size_t tail = versions.size() + 2 + path::leaf(install_name).size();
    if (requester.path.size() <= tail) return false;
    const std::size_t top = requester.path.size() - tail;
    return requester.path.compare(top, versions.size(), versions) == 0 &&
           visit_(variant.at(requester.path.substr(0, top).append(rest)));
  }

  /// Expands @executable_path, unless the program is restricted or not known.
  std::optional<std::string> from_executable(std::string_view path) const {
    std::optional<std::string_view> rest = after_prefix(path, at_executable_path);
    if (!rest || !config_.program || !config_.permissions.at_paths) return std::nullopt;
    std::string folder = beside(config_.program->path, "");
    if (rest->empty()) return folder + '/';
    while (profile_.shortens_executable_path() && rest->starts_with("/..") &&
           folder.find('/', 1) != std::string::npos) {
      folder.resize(folder.rfind('/'));
      rest->remove_prefix(3);
    }
    return folder.append(*rest);
  }

  /// Each rpath in file order, from the requester up the chain of images that led to it.
  bool through_rpaths(const Candidate& variant) const {
    const std::string_view tail = std::string_view(variant.path).substr(at_rpath.size());
    for (const LoadChain* chain = request_.rpaths; chain != nullptr; chain = chain->previous) {
      for (const std::string& rpath : images_[chain->image].slice->rpaths) {
        const std::optional<std::string> folder = folder_of(rpath, chain->image);
        if (!folder) continue;
        Candidate candidate{below_rpath(*folder, tail), Origin::rpath, rpath, chain->image};
        if (visit_(variant.origin == Origin::variable ? variant.at(candidate.path) : candidate)) return true;
        if (!path::is_absolute(rpath) || !profile_.has_cryptex()) continue;
        candidate.path.insert(0, cryptex);
        candidate.origin = Origin::cryptex;
        if (visit_(candidate)) return true;
      }
    }
    return false;
  }

  /// Expands an rpath. A restricted program loses @executable_path, and @loader_path in its own rpaths.
  std::optional<std::string> folder_of(const std::string& rpath, ImageIndex owner) const {
    if (path::is_absolute(rpath)) return rpath;
    const bool allowed = config_.permissions.at_paths;
    if (const auto rest = after_prefix(rpath, at_loader_path); rest && (allowed || owner != 0)) {
      return beside(images_[owner].path, *rest);
    }
    if (after_prefix(rpath, at_executable_path)) return from_executable(rpath);
    return allowed ? std::optional(rpath) : std::nullopt;
  }

  const Config& config_;
  const Profile& profile_;
  const Overrides& overrides_;
  const ImageList& images_;
  const Request& request_;
  const std::string& load_path_;
  SearchName name_;
  const Visit& visit_;
};

}  // namespace

bool for_each_candidate(const Config& config, const ImageList& images, const Request& request,
                        const std::string& load_path, const Visit& visit) {
  return Lister(config, images, request, load_path, visit).list();
}

}  // namespace rpathfix::dyld
