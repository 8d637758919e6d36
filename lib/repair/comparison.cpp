// An edit never drops or reorders a dependency command, so the requester and the ordinal name the same search before
// and after, even when its load path was rewritten.
#include "repair/comparison.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <tuple>

#include "repair/fitness.h"

namespace rpathfix::repair {
namespace {

using dyld::Failure;
using dyld::Link;

/// A trace, indexed by search.
class Searches {
 public:
  using Key = std::tuple<std::string_view, int, std::string_view>;

  explicit Searches(const dyld::Trace& trace) : trace_(trace) {
    for (const Link& link : trace.links) links_.emplace(key_of(link), &link);
    for (const Failure& failure : trace.failures) {
      if (failure.image) faulty_[*failure.image] |= failure.kind == Failure::Kind::killed;
      if (failure.link) {
        (failure.kind == Failure::Kind::symbol ? lacking_ : failed_).insert(&trace.links[*failure.link]);
      }
    }
  }

  Key key_of(const Link& link) const {
    const bool has_ordinal = link.kind == Link::Kind::dependency;
    return {link.requester ? trace_.images[*link.requester].path : std::string_view(), link.ordinal,
            has_ordinal ? std::string_view() : link.load_path};
  }
  const Link* find(const Key& key) const {
    const auto found = links_.find(key);
    return found == links_.end() ? nullptr : found->second;
  }
  /// The image that the search led to, even if it was then refused; or null.
  const dyld::LoadedImage* target(const Link& link) const {
    return link.target ? &trace_.images[*link.target] : nullptr;
  }
  bool failed(const Link& link) const { return failed_.contains(&link); }
  bool lacks_symbols(const Link& link) const { return lacking_.contains(&link); }
  bool has_failure_in(const Link& link) const { return link.target && faulty_.contains(*link.target); }
  bool kills(const Link& link) const { return has_failure_in(link) && faulty_.at(*link.target); }

 private:
  const dyld::Trace& trace_;
  std::map<Key, const Link*> links_;
  std::set<const Link*> failed_;
  std::set<const Link*> lacking_;
  std::map<dyld::ImageIndex, bool> faulty_;  ///< True for a stale signature.
};

class Comparer {
 public:
  Comparer(const dyld::Trace& before, const dyld::Trace& after, const Files& files)
      : before_(before), after_(after), files_(files), old_(before), new_(after) {}

  Comparison run() const {
    const std::vector<diagnose::Fault> old_faults = diagnose::faults_of(before_);
    std::set<std::string> standing;
    for (const diagnose::Fault& fault : diagnose::faults_of(after_)) standing.insert(failure_key(fault));

    Comparison comparison;
    comparison.harmed = (before_.loads && !after_.loads) || (before_.failures.empty() && !after_.failures.empty());
    for (const Link& link : before_.links) {
      if (is_worse(link)) (old_.failed(link) ? comparison.wrongly_served : comparison.harmed) = true;
    }
    for (std::size_t i = 0; i < old_faults.size(); ++i) {
      std::string key = failure_key(old_faults[i]);
      const Failure& failure = before_.failures[i];
      const Link* link =
          failure.kind == Failure::Kind::library && failure.link ? &before_.links[*failure.link] : nullptr;
      const Link* counterpart = link == nullptr ? nullptr : counterpart_of(*link);
      const bool mended = counterpart != nullptr ? has_advanced(*link, *counterpart) : !standing.contains(key);
      (mended ? comparison.mended : comparison.unmended).push_back(std::move(key));
    }
    return comparison;
  }

 private:
  /// Null if the requester is no longer loaded, which the search that led to it shows, or is another file now.
  const Link* counterpart_of(const Link& link) const {
    const Link* counterpart = new_.find(old_.key_of(link));
    const bool replaced = link.requester && files_.is_replaced(before_.images[*link.requester].path);
    return counterpart == nullptr || (replaced && counterpart->load_path != link.load_path) ? nullptr : counterpart;
  }

  /// Whether a search that failed now succeeds, or at least finds its library where it found none.
  bool has_advanced(const Link& link, const Link& counterpart) const {
    if (new_.target(counterpart) == nullptr) return false;
    if (new_.kills(counterpart) &&
        !files_.can_wait({.outcome = dyld::Outcome::bad_signature, .file = new_.target(counterpart)->path})) {
      return false;
    }
    if (!new_.failed(counterpart)) return true;
    const auto is_refusal = [](const dyld::Attempt& attempt) { return attempt.outcome != dyld::Outcome::absent; };
    const auto refusal = std::ranges::find_if(counterpart.attempts, is_refusal);
    if (refusal == counterpart.attempts.end() || !files_.can_wait(*refusal)) return false;
    return std::ranges::none_of(link.attempts, [&](const dyld::Attempt& attempt) {
      return attempt.file == refusal->file && attempt.outcome == refusal->outcome;
    });
  }

  bool is_worse(const Link& link) const {
    const Link* counterpart = counterpart_of(link);
    if (counterpart == nullptr) return false;
    const dyld::LoadedImage* old_image = old_.target(link);
    const dyld::LoadedImage* new_image = new_.target(*counterpart);
    if (new_.lacks_symbols(*counterpart) && !old_.lacks_symbols(link)) return true;
    if (old_image != nullptr && !old_.failed(link)) {
      return new_image == nullptr || new_.failed(*counterpart) || new_image->path != old_image->path;
    }
    if (new_image == nullptr || new_image->slice == nullptr || old_image != nullptr) return false;
    // An absent weak library did no harm, and a broken one does.
    if (link.weak && new_.has_failure_in(*counterpart)) return true;
    return link.kind == Link::Kind::dependency && is_other_version(link.load_path, new_image->path, *new_image->slice);
  }

  const dyld::Trace& before_;
  const dyld::Trace& after_;
  const Files& files_;
  Searches old_;
  Searches new_;
};

}  // namespace

std::string failure_key(const diagnose::Fault& fault) {
  return fault.requester + '\0' + (fault.is_symbol() ? '\0' + fault.symbol : fault.load_path);
}

Comparison compare(const dyld::Trace& before, const dyld::Trace& after, const Files& files) {
  return Comparer(before, after, files).run();
}

}  // namespace rpathfix::repair
