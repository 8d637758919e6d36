// The candidates of macOS 11. The methods follow loadPhase0 to loadPhase5 in dyld-852.2 dyld2.cpp.
#include <algorithm>
#include <cerrno>

#include "base/path.h"
#include "dyld/search/candidates.h"
#include "dyld/search/load_path.h"

namespace rpathfix::dyld {
namespace {

class OldLister {
 public:
  OldLister(const Config& config, const ImageList& images, const Request& request, Pass pass, const Visit& visit)
      : config_(config),
        overrides_(config.overrides),
        images_(images),
        request_(request),
        opening_(pass == Pass::open_files),
        visit_(visit) {}

  bool list() const {
    Candidate start{request_.load_path,
                    is_file_relative(request_.load_path) ? Origin::working_directory : Origin::load_path};
    // A suffix has to reach the file that a framework's links lead to.
    if (request_.searches && !overrides_.suffixes.empty()) {
      if (const fs::Resolved& real = config_.resolve(start.path)) start.path = real.path;
    }
    return below_roots(start.path) || search(start) || as_real_path(start);
  }

 private:
  bool below_roots(const std::string& path) const {
    return path::is_absolute(path) && std::ranges::any_of(overrides_.roots, [&](const Element& root) {
             return !path.starts_with(root.text) && search(Candidate::from(root, root.text + path));
           });
  }

  bool search(const Candidate& start) const {
    const SearchName name = search_name(start.path, overrides_.suffixes);
    const bool dlopen_leaf = request_.is_dlopen() && is_leaf_name(request_.load_path);
    if (dlopen_leaf && in_folders(overrides_.ld_library_path, name)) return true;
    if (request_.searches && in_folders(overrides_.first.of(name.is_framework), name)) return true;
    if (expand(start)) return true;
    if (!opening_) return false;

    const Elements& chosen = overrides_.fallbacks.of(name.is_framework);
    const bool falls_back = name.is_framework || (request_.is_dlopen() ? dlopen_leaf : request_.searches);
    return (falls_back &&
            in_folders(chosen.empty() ? overrides_.default_fallbacks.of(name.is_framework) : chosen, name)) ||
           in_folders(overrides_.versioned.of(name.is_framework), name);
  }

  bool in_folders(const Elements& folders, const SearchName& name) const {
    return std::ranges::any_of(folders, [&](const Element& folder) {
      const Candidate candidate = Candidate::from(folder, name.in(folder));
      return with_suffixes(candidate) || as_real_path(candidate);
    });
  }

  bool expand(const Candidate& start) const {
    const std::string_view path = start.path;
    const auto from_executable = after_prefix(path, at_executable_path).value_or("");
    const auto from_loader = after_prefix(path, at_loader_path).value_or("");
    if (!from_executable.empty()) {
      if (config_.program && beside_image(*config_.program, from_executable)) return true;
    } else if (!from_loader.empty() && request_.requester && request_.kind != Search::Kind::inserted) {
      if (beside_image(images_[*request_.requester], from_loader)) return true;
    } else if (path.starts_with(at_rpath)) {
      if (through_rpaths(path.substr(at_rpath.size()))) return true;
    } else if (request_.is_dlopen() && !path::is_absolute(path)) {
      if (through_rpaths(path)) return true;
    }
    // As written, an @ path can only be the install name of a loaded image.
    return (!opening_ || !path.starts_with('@')) && with_suffixes(start);
  }

  /// @loader_path is first the folder of the link that was opened, and then that of the real file.
  bool beside_image(const LoadedImage& image, std::string_view rest) const {
    const Candidate as_opened{beside(image.opened_as, rest)};
    const Candidate as_real{beside(image.path, rest)};
    return with_suffixes(as_opened) || with_suffixes(as_real);
  }

  bool through_rpaths(std::string_view tail) const {
    for (const LoadChain* chain = request_.rpaths; chain != nullptr; chain = chain->previous) {
      for (const std::string& rpath : images_[chain->image].slice->rpaths) {
        for (const std::string& folder : folders_of(rpath, chain->image)) {
          if (with_suffixes({below_rpath(folder, tail), Origin::rpath, rpath, chain->image})) return true;
        }
      }
    }
    const SearchName name = search_name(tail, overrides_.suffixes);
    return !name.is_framework && in_folders(overrides_.ld_library_path, name);
  }

  /// See dyld-852.2 ImageLoaderMachO.cpp, getRPaths.
  std::vector<std::string> folders_of(const std::string& rpath, ImageIndex owner) const {
    std::vector<std::string> folders;
    if (path::is_absolute(rpath) && !overrides_.roots.empty()) {
      for (const Element& root : overrides_.roots) {
        if (config_.resolve(root.text + rpath)) folders.push_back(root.text + rpath);
      }
      folders.push_back(rpath);
    } else if (std::optional<std::string> folder = folder_of(rpath, owner)) {
      folders.push_back(std::move(*folder));
    }
    return folders;
  }

  std::optional<std::string> folder_of(const std::string& rpath, ImageIndex owner) const {
    const bool allowed = config_.permissions.at_paths;
    if (const auto rest = after_prefix(rpath, at_loader_path)) {
      return allowed || owner != 0 ? std::optional(beside(images_[owner].path, *rest)) : std::nullopt;
    }
    if (!allowed && !path::is_absolute(rpath)) return std::nullopt;
    if (const auto rest = after_prefix(rpath, at_executable_path)) {
      return config_.program ? std::optional(beside(config_.program->path, *rest)) : std::nullopt;
    }
    const fs::Resolved& real = config_.resolve(rpath);
    return real ? real.path : rpath;
  }

  /// This realpath also follows a link whose target is only in the shared cache. A file that was refused is tried
  /// again even when its path does not change, and so is listed twice.
  bool as_real_path(const Candidate& candidate) const {
    const std::string& path = candidate.path;
    const bool relative = is_file_relative(path);
    if (!opening_ || path.starts_with('@') || (relative && !config_.permissions.path_variables)) return false;
    const fs::Resolved& real = config_.disk.resolve(relative ? path::join(config_.settings.cwd, path) : path);
    if (real) return with_suffixes(candidate.at(real.path));
    const std::string normal = path::normalize(real.path);
    return real.error == ENOENT && normal != path && is_system_path(normal) && with_suffixes(candidate.at(normal));
  }

  bool with_suffixes(const Candidate& candidate) const {
    const auto try_suffix = [&](const Element& suffix) {
      return or_newer_version(Candidate::from(suffix, with_suffix(candidate.path, suffix.text)));
    };
    return std::ranges::any_of(overrides_.suffixes, try_suffix) || or_newer_version(candidate);
  }

  bool or_newer_version(const Candidate& candidate) const {
    const auto newer = overrides_.newer_versions.find(candidate.path);
    if (newer == overrides_.newer_versions.end()) return visit_(candidate);
    return visit_(Candidate::from(newer->second, newer->second.text));
  }

  const Config& config_;
  const Overrides& overrides_;
  const ImageList& images_;
  const Request& request_;
  bool opening_;
  const Visit& visit_;
};

}  // namespace

bool for_each_old_candidate(const Config& config, const ImageList& images, const Request& request, Pass pass,
                            const Visit& visit) {
  return OldLister(config, images, request, pass, visit).list();
}

}  // namespace rpathfix::dyld
