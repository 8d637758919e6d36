// dyld finds all the direct dependencies of an image before it looks into the first of them, and looks into each
// image once, with the rpaths of the images through which it first got there. See dyld-1284.13 JustInTimeLoader.cpp,
// loadDependents.
#include "dyld/walk.h"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "base/path.h"
#include "dyld/checks/code_signing.h"
#include "dyld/search/search.h"

namespace rpathfix::dyld {
namespace {

/// An image that names no library gets libSystem.
std::span<const macho::Dependency> dependencies_of(const macho::Slice& slice) {
  static const macho::Dependency libsystem{.load_path = "/usr/lib/libSystem.B.dylib"};
  if (slice.dependencies.empty()) return {&libsystem, 1};
  return slice.dependencies;
}

/// From macOS 14.4, the flags of a dylib_use_command count in place of the command's own kind.
Search search_for(const macho::Dependency& dependency, const Profile& profile) {
  if (!dependency.use_flags || !profile.reads_use_flags()) {
    return {.weak = dependency.weak, .reexport = dependency.reexport, .upward = dependency.upward};
  }
  const auto has = [&](std::uint32_t flag) { return (*dependency.use_flags & flag) != 0; };
  const bool reexport = has(2);
  return {.weak = has(1) && !reexport, .reexport = reexport, .upward = has(4), .delay_init = has(8) && !reexport};
}

}  // namespace

void Walk::launch() {
  const ImageIndex program = trace_.images.add(*config_.program);
  check_pages(program);
  const LoadChain* chain = around_top(nullptr, program);
  std::vector<ImageIndex> tops = load_inserted(chain);
  descend(program, chain);
  for (const ImageIndex inserted : tops) {
    if (!has_stopped()) descend(inserted, chain);
  }
  tops.push_back(program);
  order_for_binding(tops);
}

void Walk::dlopen(const std::string& name, std::optional<ImageIndex> caller) {
  const LoadChain* chain = config_.program ? pushed(nullptr, 0) : nullptr;
  if (caller && (*caller != 0 || !config_.profile.has_old_loader())) chain = pushed(chain, *caller);
  follow({.kind = Search::Kind::dlopen, .load_path = name, .requester = caller, .rpaths = chain, .as_dlopen = true},
         {});
  below_dlopen_ = true;
  if (const std::optional<ImageIndex> top = trace_.searches.back().target) descend(*top, around_top(chain, *top));
  order_for_binding({});
}

std::size_t Walk::search_of(ImageIndex image, int ordinal) const {
  return *first_searches_[image - trace_.first_new_image] + ordinal - 1;
}

const LoadChain* Walk::pushed(const LoadChain* chain, ImageIndex image) {
  const macho::Slice* slice = trace_.images[image].slice;
  if (slice == nullptr || slice->rpaths.empty()) return chain;
  return &chains_.emplace_back(LoadChain{image, chain});
}

const LoadChain* Walk::around_top(const LoadChain* chain, ImageIndex top) {
  return config_.profile.has_old_loader() ? chain : pushed(chain, top);
}

/// DYLD_INSERT_LIBRARIES, which come before the program's dependencies.
std::vector<ImageIndex> Walk::load_inserted(const LoadChain* chain) {
  std::vector<ImageIndex> inserted;
  for (const Element& library : config_.overrides.inserted) {
    if (halted_) break;
    follow({.kind = Search::Kind::inserted,
            .load_path = library.text,
            .requester = 0,
            .rpaths = chain,
            .searches = !config_.profile.has_old_loader()},
           {.weak = config_.permissions.insert_failures});
    if (const std::optional<ImageIndex> target = trace_.searches.back().target) inserted.push_back(*target);
  }
  return inserted;
}

void Walk::descend(ImageIndex top, const LoadChain* chain) {
  struct Frame {
    ImageIndex image;
    const LoadChain* chain;
    std::size_t next_edge = 0;
  };
  std::vector<Frame> stack;
  const auto visit = [&](ImageIndex image, const LoadChain* outer) {
    if (halted_ || image < trace_.first_new_image || trace_.images[image].slice == nullptr) return;
    first_searches_.resize(trace_.images.size() - trace_.first_new_image);
    if (first_searches_[image - trace_.first_new_image]) return;
    const LoadChain* inner = pushed(outer, image);
    if (enter(image, inner)) stack.push_back({image, inner});
  };
  visit(top, chain);
  while (!stack.empty()) {
    Frame& frame = stack.back();
    const std::vector<Edge>& edges = trace_.images[frame.image].edges;
    if (frame.next_edge == edges.size()) {
      binding_order_.push_back(frame.image);
      stack.pop_back();
    } else if (const std::optional<ImageIndex> target = edges[frame.next_edge++].target) {
      visit(*target, frame.chain);
    }
  }
}

/// Finds the image's direct dependencies, and says whether to look into them. After a failure, the images that were
/// already waiting still get this far.
bool Walk::enter(ImageIndex image, const LoadChain* chain) {
  first_searches_[image - trace_.first_new_image] = trace_.searches.size();
  for (const macho::Dependency& dependency : dependencies_of(*trace_.images[image].slice)) {
    const Edge edge = resolve(image, dependency, chain);
    trace_.images.add_edge(image, edge);
    if (halted_ || (edge.failed && !config_.settings.keep_going)) break;
  }
  return !has_stopped();
}

Edge Walk::resolve(ImageIndex image, const macho::Dependency& dependency, const LoadChain* chain) {
  Search search = search_for(dependency, config_.profile);
  search.ordinal = static_cast<int>(trace_.images[image].edges.size()) + 1;
  const bool failed = follow({.load_path = dependency.load_path,
                              .requester = image,
                              .rpaths = chain,
                              .as_dlopen = below_dlopen_ && config_.profile.dlopen_rules_reach_dependencies()},
                             std::move(search), &dependency);
  const Search& made = trace_.searches.back();
  return {.target = made.target, .reexport = made.reexport, .failed = failed};
}

bool Walk::follow(Request request, Search search, const macho::Dependency* dependency) {
  search.kind = request.kind;
  search.requester = request.requester;
  search.load_path = request.load_path;
  const ImageIndex next_image = trace_.images.size();
  bool found = run_search(config_, trace_.images, request, search);
  if (dependency != nullptr && config_.profile.has_old_loader() && search.target == search.requester) {
    // A variable has led a library back to itself, so macOS 11 looks again without the variables.
    request.searches = false;
    request.rpaths = nullptr;
    search.target.reset();
    search.attempts.clear();
    found = run_search(config_, trace_.images, request, search);
  }
  const bool is_new = found && search.target == next_image;
  if (found && dependency != nullptr) found = is_compatible(search, *dependency);

  const bool failed = !found && !search.weak && !goes_unreported(search);
  trace_.searches.push_back(std::move(search));
  if (failed) {
    fail({.search = trace_.searches.size() - 1, .image = request.requester},
         !request.is_dependency() || config_.profile.has_old_loader());
  }
  if (is_new) check_pages(next_image);
  return failed;
}

/// Only macOS 11 refuses a library whose compatibility version is below the load command's.
bool Walk::is_compatible(Search& search, const macho::Dependency& dependency) const {
  constexpr std::uint32_t any_version = 0xFFFFFFFF;
  const LoadedImage& library = trace_.images[*search.target];
  const Version needed = dependency.compatibility_version;
  if (library.slice == nullptr || !config_.profile.enforces_compatibility_version(*library.slice) ||
      needed.packed == any_version || library.slice->compatibility_version >= needed) {
    return true;
  }
  Attempt& last = search.attempts.back();
  last.outcome = Outcome::old_library;
  last.reason = fmt::format("Incompatible library version: {} requires version {} or later, but {} provides version {}",
                            path::leaf(trace_.images[*search.requester].opened_as), needed.full(),
                            path::leaf(library.opened_as), library.slice->compatibility_version.full());
  search.remark = Search::Remark::cut_short;
  if (search.weak || !config_.settings.keep_going) search.target.reset();
  return false;
}

/// With no path to try, dyld has no complaint to make, and goes on as if the library were weak. It is a fault all
/// the same, which matters when looking for every one, or when the program that would supply the path is not known.
bool Walk::goes_unreported(const Search& search) const {
  if (search.kind == Search::Kind::dlopen || !search.attempts.empty() || config_.profile.has_old_loader() ||
      config_.settings.keep_going || !config_.program) {
    return false;
  }
  if (search.remark == Search::Remark::no_rpaths) return !config_.profile.says_no_rpaths_found();
  if (search.remark == Search::Remark::no_usable_rpaths) return !config_.profile.says_no_rpaths_used();
  return search.remark == Search::Remark::none;
}

void Walk::check_pages(ImageIndex image) {
  const LoadedImage& loaded = trace_.images[image];
  std::optional<std::string> fault = halted_ ? std::nullopt : fatal_signature(config_, loaded);
  if (!fault) return;
  fail({.kind = Failure::Kind::killed,
        .image = image,
        .attempt = {.path = loaded.path, .outcome = Outcome::bad_signature, .reason = *fault, .file = loaded.path}},
       true);
}

void Walk::fail(Failure failure, bool fatal) {
  trace_.failures.push_back(std::move(failure));
  trace_.loads = false;
  if (fatal && !config_.settings.keep_going) halted_ = true;
}

/// macOS 11 binds dependencies first, the order in which the walk left them. Later releases follow the image list,
/// which has the inserted libraries before the program.
void Walk::order_for_binding(const std::vector<ImageIndex>& first) {
  if (config_.profile.has_old_loader()) return;
  std::ranges::sort(binding_order_);
  const auto inserted = std::ranges::find_if(
      binding_order_, [&](ImageIndex image) { return std::ranges::find(first, image) == first.end(); });
  if (inserted != binding_order_.begin()) std::rotate(binding_order_.begin(), binding_order_.begin() + 1, inserted);
}

}  // namespace rpathfix::dyld
