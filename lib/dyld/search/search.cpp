// The search for one library. Candidates are listed elsewhere; here each is compared with the loaded images, looked
// for in the shared cache and on disk, and judged. A refusal never ends the search. This follows
// dyld-1284.13 Loader.cpp, getLoader, and for macOS 11 dyld-852.2 dyld2.cpp, load.
#include "dyld/search/search.h"

#include <cerrno>

#include "base/path.h"
#include "dyld/checks/judge.h"
#include "dyld/checks/platform.h"
#include "dyld/search/candidates.h"
#include "dyld/search/load_path.h"

namespace rpathfix::dyld {
namespace {

/// A chain of libraries that each add an rpath would otherwise take quadratic memory.
constexpr std::size_t attempts_kept_after_success = 256;

class Searcher {
 public:
  Searcher(const Config& config, ImageList& images, const Request& request, Search& search)
      : config_(config), profile_(config.profile), images_(images), request_(request), search_(search) {}

  bool run() {
    if (profile_.has_old_loader() ? old_search() : new_search()) return true;
    if (!profile_.has_old_loader()) search_.remark = remark();
    if (near_miss_ && config_.settings.keep_going && !search_.weak) {
      const std::optional<ImageIndex> loaded = images_.with_file(*near_miss_->file);
      search_.target = loaded ? *loaded : images_.add(std::move(*near_miss_));
    }
    return false;
  }

 private:
  bool new_search() {
    const std::string& written = request_.load_path;
    // An image that is loaded under this name is used without a search.
    const bool by_name = written.starts_with(at_rpath) || (path::is_absolute(written) && request_.is_dependency());
    if (by_name && reuse({written, Origin::already_loaded}, images_.matching(written))) return true;
    if (request_.as_dlopen && is_leaf_name(written) && is_file_relative(written)) {
      const std::string implied = std::string(at_rpath) + written;
      if (reuse({implied, Origin::already_loaded}, images_.matching(implied))) return true;
    }
    if (search_for(written)) return true;

    // When all else fails, the search runs again for the real path.
    if (is_file_relative(load_path_) && !config_.permissions.path_variables) {
      return reuse({load_path_, Origin::already_loaded}, images_.matching(load_path_));
    }
    if (load_path_.starts_with('@') ||
        (request_.as_dlopen && is_leaf_name(load_path_) && !profile_.retries_dlopen_leaf())) {
      return false;
    }
    const std::optional<std::string> real = config_.real_path(load_path_);
    return real && !load_path_.starts_with(*real) && search_for(*real);
  }

  bool search_for(const std::string& load_path) {
    load_path_ = name_in_cache(load_path).value_or(load_path);
    return for_each_candidate(config_, images_, request_, load_path_,
                              [this](const Candidate& candidate) { return try_candidate(candidate); });
  }

  /// The shared cache knows a library by its install name, an alias, or the real path of a link to it.
  std::optional<std::string> name_in_cache(const std::string& load_path) const {
    if (load_path.starts_with('@')) return std::nullopt;
    if (std::optional<std::string> name = config_.cache.find(load_path)) return name;
    const std::optional<std::string> real = config_.real_path(load_path);
    return real ? config_.cache.find(*real) : std::nullopt;
  }

  bool is_ruled_out(const Candidate& candidate) const {
    return candidate.origin == Origin::fallback &&
           config_.settings.reported.without_fallbacks.contains(request_.load_path);
  }

  bool try_candidate(const Candidate& candidate) {
    const std::string& path = candidate.path;
    if (is_ruled_out(candidate)) return false;
    if (reuse(candidate, images_.matching(path))) return true;
    if (is_file_relative(path) && !config_.permissions.path_variables) {
      return refuse(candidate, {Outcome::policy, "relative path not allowed in hardened program"});
    }
    const std::optional<std::string> cached = config_.cache.find(path);
    if (cached && reuse(candidate, images_.matching(*cached))) return true;
    // A cached library can hide a file with the same path, unless a variable overrides the cache.
    const bool hides_disk =
        profile_.prefers_cache_to_disk() && config_.arch != "x86_64" && !config_.overrides.unseat_cache();
    if (cached && hides_disk && !candidate.disk_only) return take_from_cache(candidate, *cached);

    const fs::Resolved& real = config_.resolve(path);
    if (real.is_file()) return try_file(candidate, real.path);
    if (!candidate.disk_only && (cached || is_trusted(path, real)))
      return take_from_cache(candidate, cached.value_or(path));
    return refuse(candidate, absence(candidate, real));
  }

  /// Only the load path itself is taken on trust, and only when the disk has nothing to say.
  bool is_trusted(const std::string& path, const fs::Resolved& real) const {
    return path == load_path_ && real.error == ENOENT && config_.cache.might_have(path) &&
           !config_.settings.reported.missing.contains(path);
  }

  /// Why there is no file to open, in the words of this release.
  Rejection absence(const Candidate& candidate, const fs::Resolved& real) const {
    Rejection rejection{real ? Outcome::not_a_file : Outcome::absent, real ? "not a file" : "no such file"};
    if (real.error == EACCES) rejection.outcome = Outcome::unreadable;
    const bool unusual = !real && real.error != ENOENT;
    if (unusual && profile_.has_old_loader()) {
      rejection.reason = fmt::format("stat() failed with errno={}", mac_errno(real.error));
    }
    if (!profile_.explains_absence()) return rejection;
    if (unusual) rejection.reason = fmt::format("errno={}", mac_errno(real.error));
    if (!candidate.disk_only && is_system_path(candidate.path)) rejection.reason += ", not in dyld cache";
    return rejection;
  }

  /// macOS 11 compares every candidate with the loaded images before it opens any.
  bool old_search() {
    load_path_ = request_.load_path;
    if (std::string refusal = old_refusal(); !refusal.empty()) return refuse_outright(std::move(refusal));
    const Visit compare = [this](const Candidate& candidate) { return compare_with_loaded(candidate); };
    const Visit open = [this](const Candidate& candidate) { return open_old_candidate(candidate); };
    return (might_be_loaded() &&
            for_each_old_candidate(config_, images_, request_, Pass::compare_with_loaded, compare)) ||
           for_each_old_candidate(config_, images_, request_, Pass::open_files, open);
  }

  /// The first pass goes through every rpath on the stack in vain for a new library, which would take quadratic time
  /// in a deep chain. Only a suffix or a versioned folder gives a candidate another leaf.
  bool might_be_loaded() const {
    return !config_.overrides.suffixes.empty() || !config_.overrides.newer_versions.empty() ||
           images_.with_leaf(std::string(path::leaf(load_path_))).has_value();
  }

  /// Why a restricted program may not even look for this load path; "" if it may. See loadPhase3.
  std::string old_refusal() const {
    if (!request_.requester || request_.kind == Search::Kind::inserted) return "";
    const std::string& origin = images_[*request_.requester].opened_as;
    for (const std::string_view prefix : {at_executable_path, at_loader_path}) {
      if (after_prefix(load_path_, prefix).value_or("").empty()) continue;
      if (config_.permissions.at_paths || (prefix == at_loader_path && *request_.requester != 0)) return "";
      return fmt::format(
          "unsafe use of {} in {} with restricted binary (Codesign main executable with Library Validation to allow @ "
          "paths)",
          prefix, origin);
    }
    if (config_.permissions.path_variables || request_.is_dlopen() || !is_file_relative(load_path_)) return "";
    return fmt::format("unsafe use of relative rpath {} in {} with restricted binary", load_path_, origin);
  }

  bool refuse_outright(std::string reason) {
    search_.remark = Search::Remark::cut_short;
    return refuse({load_path_}, {Outcome::policy, std::move(reason)});
  }

  bool compare_with_loaded(const Candidate& candidate) {
    const auto take = [this](const Candidate& how, std::optional<ImageIndex> image) {
      const macho::Slice* slice = image ? images_[*image].slice : nullptr;
      const bool suits = request_.is_dlopen() || slice == nullptr || slice->layout.file_type == macho::FileType::dylib;
      return suits && reuse(how, image);
    };
    return (load_path_.starts_with(at_rpath) &&
            take({load_path_, Origin::already_loaded}, images_.with_install_name(load_path_))) ||
           take(candidate, images_.opened_as(candidate.path)) ||
           (request_.is_dlopen() && take(candidate, images_.with_install_name(candidate.path)));
  }

  bool open_old_candidate(const Candidate& candidate) {
    const std::string& path = candidate.path;
    if (is_ruled_out(candidate)) return false;
    if (is_file_relative(path) && !config_.permissions.path_variables) {
      return refuse(candidate, {Outcome::policy, std::string(old_relative_path_refusal)});
    }
    const fs::Resolved& real = config_.resolve(path);
    if (real.is_file()) return try_file(candidate, real.path);
    const std::optional<std::string> cached = config_.cache.find(path);
    if (!cached && !is_trusted(path, real)) return refuse(candidate, absence(candidate, real));
    const std::string name = cached.value_or(path);
    return reuse(candidate, images_.with_install_name(name)) || take_from_cache(candidate, name);
  }

  bool try_file(const Candidate& candidate, const std::string& real_path) {
    const ImageFile& file = config_.store.get(config_.disk, real_path);
    if (reuse(candidate, images_.with_file(file))) return true;
    Judgement judgement =
        judge_library(config_, {file, candidate.path, real_path, !request_.is_dlopen(), request_.as_dlopen});
    LoadedImage image{real_path, &file, judgement.slice, candidate.path};
    image.overrides_cache = config_.cache.find(load_path_) || config_.cache.find(candidate.path);
    if (judgement.objection) {
      if (judgement.slice != nullptr && !near_miss_) near_miss_ = std::move(image);
      return refuse(candidate, std::move(*judgement.objection), real_path);
    }
    const std::string& install_name = judgement.slice->install_name;
    const bool must_be_unique = profile_.has_old_loader() && path::is_absolute(install_name);
    return (must_be_unique && reuse(candidate, images_.with_install_name(install_name))) ||
           reuse(candidate, images_.add(std::move(image)));
  }

  bool take_from_cache(const Candidate& candidate, const std::string& install_name) {
    if (install_name.starts_with("/System/iOSSupport/") && config_.platform == platform_macos && config_.program) {
      return refuse(candidate,
                    {Outcome::wrong_platform, profile_.has_old_loader() ? "mach-o, but not built for platform macOS"
                                                                        : "wrong platform to load into process"});
    }
    return reuse(candidate, images_.add({.path = install_name, .opened_as = install_name}));
  }

  /// Ends the search with this image, if there is one.
  bool reuse(const Candidate& candidate, std::optional<ImageIndex> image) {
    if (!image) return false;
    if (search_.attempts.size() > attempts_kept_after_success) {
      search_.attempts.resize(attempts_kept_after_success);
      search_.attempts.shrink_to_fit();
    }
    const LoadedImage& found = images_[*image];
    record(candidate, {Outcome::loaded, ""}, found.file != nullptr ? found.path : "");
    search_.target = image;
    return true;
  }

  bool refuse(const Candidate& candidate, Rejection rejection, const std::string& file = {}) {
    record(candidate, std::move(rejection), file);
    return false;
  }

  void record(const Candidate& candidate, Rejection result, const std::string& file) {
    search_.attempts.push_back({.path = candidate.path,
                                .origin = candidate.origin,
                                .detail = std::string(candidate.detail),
                                .owner = candidate.owner ? images_[*candidate.owner].path : "",
                                .outcome = result.outcome,
                                .reason = std::move(result.reason),
                                .file = file});
  }

  /// Why an @ path had nowhere to be looked for, if so.
  Search::Remark remark() const {
    if (!request_.load_path.starts_with('@')) return Search::Remark::none;
    if (!config_.permissions.at_paths) return Search::Remark::at_paths_forbidden;
    if (!search_.attempts.empty() || !request_.load_path.starts_with(at_rpath)) return Search::Remark::none;
    return request_.rpaths == nullptr ? Search::Remark::no_rpaths : Search::Remark::no_usable_rpaths;
  }

  const Config& config_;
  const Profile& profile_;
  ImageList& images_;
  const Request& request_;
  Search& search_;
  std::string load_path_;  ///< The request's, or what dyld has rewritten it to.
  /// The first file that was refused only for something that a repair can mend.
  std::optional<LoadedImage> near_miss_;
};

}  // namespace

bool run_search(const Config& config, ImageList& images, const Request& request, Search& search) {
  return Searcher(config, images, request, search).run();
}

}  // namespace rpathfix::dyld
