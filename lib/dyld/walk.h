#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "dyld/config.h"
#include "dyld/search/request.h"
#include "dyld/trace.h"

namespace rpathfix::dyld {

/// Loads the libraries of one launch or one dlopen into a trace, in dyld's order. It never recurses.
class Walk {
 public:
  /// The images that the trace has at first are the host's, and are left as they are.
  Walk(const Config& config, Trace& trace) : config_(config), trace_(trace) {}

  /// Loads `config.program` and the inserted libraries, and all that they need.
  void launch();
  void dlopen(const std::string& name, std::optional<ImageIndex> caller);

  /// The new files, in the order in which their symbols are bound.
  const std::vector<ImageIndex>& binding_order() const { return binding_order_; }
  /// The position in Trace::searches of a new image's dependency.
  std::size_t search_of(ImageIndex image, int ordinal) const;

 private:
  const LoadChain* pushed(const LoadChain* chain, ImageIndex image);
  /// The chain that dyld gives to the top image of a walk, which already holds that image from macOS 12 on.
  const LoadChain* around_top(const LoadChain* chain, ImageIndex top);
  std::vector<ImageIndex> load_inserted(const LoadChain* chain);
  void descend(ImageIndex top, const LoadChain* chain);
  bool enter(ImageIndex image, const LoadChain* chain);
  Edge resolve(ImageIndex image, const macho::Dependency& dependency, const LoadChain* chain);
  /// Searches, and records the search and any failure. Returns whether it failed.
  bool follow(Request request, Search search, const macho::Dependency* dependency = nullptr);
  bool is_compatible(Search& search, const macho::Dependency& dependency) const;
  bool goes_unreported(const Search& search) const;
  void check_pages(ImageIndex image);
  void fail(Failure failure, bool fatal);
  bool has_stopped() const { return !trace_.loads && !config_.settings.keep_going; }
  void order_for_binding(const std::vector<ImageIndex>& first);

  const Config& config_;
  Trace& trace_;
  std::deque<LoadChain> chains_;
  /// For each new image that has been processed, the position of its first search.
  std::vector<std::optional<std::size_t>> first_searches_;
  std::vector<ImageIndex> binding_order_;
  bool below_dlopen_ = false;
  bool halted_ = false;  ///< Nothing more is even looked for.
};

}  // namespace rpathfix::dyld
