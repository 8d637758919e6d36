#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "dyld/trace.h"
#include "scan/faults/fault.h"

namespace rpathfix::repair {

/// The same for one failure in every process that meets it.
std::string failure_key(const scan::Fault& fault);

/// One process, before and after some changes.
struct Comparison {
  /// Something that worked now fails, or leads to another file.
  bool harmed = false;
  /// A search that failed is now served by a library that is another version, or lacks its symbols.
  bool wrongly_served = false;
  /// The failures from before, by failure_key().
  std::vector<std::string> mended;
  std::vector<std::string> unmended;
};

/// What a comparison needs to know about files.
struct Files {
  /// Its whole content is new, so its dependencies before and after do not correspond.
  std::function<bool(const std::string&)> is_replaced;
  /// It is refused for its signature or a duplicate rpath, and that may be left to a later round.
  std::function<bool(const dyld::Attempt&)> can_wait;
  /// A copy of an environment had the first from its original, and the second is its own.
  std::function<bool(const std::string&, const std::string&)> comes_home;
};

/// A trace with its index, which is made once however often it is compared. The trace must outlive it.
class IndexedTrace {
 public:
  using Key = std::tuple<std::string_view, int, std::string_view>;

  explicit IndexedTrace(const dyld::Trace& trace);

  const dyld::Trace& trace() const { return trace_; }
  /// The same for one search before and after a change.
  Key key_of(const dyld::Search& search) const;
  /// Null if the trace has no such search.
  const dyld::Search* find(const Key& key) const;
  /// The image that the search led to, even if it was then refused; or null.
  const dyld::LoadedImage* target(const dyld::Search& search) const;

  /// failure_key() of each of the trace's failures.
  const std::vector<std::string>& failure_keys() const { return failure_keys_; }
  bool has_failure(const std::string& key) const { return sorted_keys_.contains(key); }
  bool failed(const dyld::Search& search) const { return failed_.contains(&search); }
  bool lacks_symbols(const dyld::Search& search) const { return lacking_.contains(&search); }
  bool has_failure_in(const dyld::Search& search) const { return search.target && faulty_.contains(*search.target); }
  bool kills(const dyld::Search& search) const { return has_failure_in(search) && faulty_.at(*search.target); }

 private:
  const dyld::Trace& trace_;
  std::map<Key, const dyld::Search*> searches_;
  std::vector<std::string> failure_keys_;
  std::set<std::string> sorted_keys_;
  std::set<const dyld::Search*> failed_;
  std::set<const dyld::Search*> lacking_;
  std::map<dyld::ImageIndex, bool> faulty_;  ///< True for a stale signature.
};

Comparison compare(const IndexedTrace& before, const IndexedTrace& after, const Files& files);

}  // namespace rpathfix::repair
