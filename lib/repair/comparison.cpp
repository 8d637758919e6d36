// An edit never drops or reorders a dependency command, so the requester and the ordinal name the same search before
// and after, even when its load path was rewritten.
#include "repair/comparison.h"

#include <algorithm>

#include "repair/fitness.h"

namespace rpathfix::repair {
namespace {

using dyld::Failure;
using dyld::Search;

class Comparer {
 public:
  Comparer(const IndexedTrace& before, const IndexedTrace& after, const Files& files)
      : before_(before.trace()), after_(after.trace()), files_(files), old_(before), new_(after) {}

  Comparison run() const {
    Comparison comparison;
    comparison.harmed = (before_.loads && !after_.loads) || (before_.failures.empty() && !after_.failures.empty());
    for (const Search& search : before_.searches) {
      if (is_worse(search)) (old_.failed(search) ? comparison.wrongly_served : comparison.harmed) = true;
    }
    for (std::size_t i = 0; i < before_.failures.size(); ++i) {
      const std::string& key = old_.failure_keys()[i];
      const Failure& failure = before_.failures[i];
      const Search* search =
          failure.kind == Failure::Kind::library && failure.search ? &before_.searches[*failure.search] : nullptr;
      const Search* counterpart = search == nullptr ? nullptr : counterpart_of(*search);
      const bool mended = counterpart != nullptr ? has_advanced(*search, *counterpart) : !new_.has_failure(key);
      (mended ? comparison.mended : comparison.unmended).push_back(key);
    }
    return comparison;
  }

 private:
  /// Null if the requester is no longer loaded, which the search that led to it shows, or is another file now.
  const Search* counterpart_of(const Search& search) const {
    const Search* counterpart = new_.find(old_.key_of(search));
    const bool replaced = search.requester && files_.is_replaced(before_.images[*search.requester].path);
    return counterpart == nullptr || (replaced && counterpart->load_path != search.load_path) ? nullptr : counterpart;
  }

  /// Whether a search that failed now succeeds, or at least finds its library where it found none.
  bool has_advanced(const Search& search, const Search& counterpart) const {
    if (new_.target(counterpart) == nullptr) return false;
    if (new_.kills(counterpart) &&
        !files_.can_wait({.outcome = dyld::Outcome::bad_signature, .file = new_.target(counterpart)->path})) {
      return false;
    }
    if (!new_.failed(counterpart)) return true;
    const auto is_refusal = [](const dyld::Attempt& attempt) { return attempt.outcome != dyld::Outcome::absent; };
    const auto refusal = std::ranges::find_if(counterpart.attempts, is_refusal);
    if (refusal == counterpart.attempts.end() || !files_.can_wait(*refusal)) return false;
    return std::ranges::none_of(search.attempts, [&](const dyld::Attempt& attempt) {
      return attempt.file == refusal->file && attempt.outcome == refusal->outcome;
    });
  }

  /// A fallback folder's copy may give way when it lacks symbols, or when the library is back where it was looked for.
  bool replaces_stand_in(const Search& search, const Search& counterpart) const {
    const dyld::LoadedImage& image = *new_.target(counterpart);
    if (!scan::fell_back(search) || new_.lacks_symbols(counterpart) || new_.has_failure_in(counterpart) ||
        image.slice == nullptr || is_other_version(search.load_path, image.path, *image.slice)) {
      return false;
    }
    // A later request for it is answered without a search.
    return old_.lacks_symbols(search) || counterpart.attempts.back().origin == dyld::Origin::already_loaded ||
           std::ranges::count(search.attempts, counterpart.attempts.back().path, &dyld::Attempt::path) > 0;
  }

  bool is_worse(const Search& search) const {
    const Search* counterpart = counterpart_of(search);
    if (counterpart == nullptr) return false;
    const dyld::LoadedImage* old_image = old_.target(search);
    const dyld::LoadedImage* new_image = new_.target(*counterpart);
    if (new_.lacks_symbols(*counterpart) && !old_.lacks_symbols(search)) return true;
    if (old_image != nullptr && !old_.failed(search)) {
      if (new_image == nullptr || new_.failed(*counterpart)) return true;
      return new_image->path != old_image->path && !replaces_stand_in(search, *counterpart) &&
             !files_.comes_home(old_image->path, new_image->path);
    }
    if (new_image == nullptr || new_image->slice == nullptr || old_image != nullptr) return false;
    // An absent weak library did no harm, and a broken one does.
    if (search.weak && new_.has_failure_in(*counterpart)) return true;
    return search.kind == Search::Kind::dependency &&
           is_other_version(search.load_path, new_image->path, *new_image->slice);
  }

  const dyld::Trace& before_;
  const dyld::Trace& after_;
  const Files& files_;
  const IndexedTrace& old_;
  const IndexedTrace& new_;
};

}  // namespace

std::string failure_key(const scan::Fault& fault) {
  return fault.requester + '\0' + (fault.symbol.empty() ? fault.load_path : '\0' + fault.symbol);
}

IndexedTrace::IndexedTrace(const dyld::Trace& trace) : trace_(trace) {
  for (const Search& search : trace.searches) searches_.emplace(key_of(search), &search);
  for (const scan::Fault& fault : scan::faults_of(trace)) failure_keys_.push_back(failure_key(fault));
  sorted_keys_.insert(failure_keys_.begin(), failure_keys_.end());
  for (const Failure& failure : trace.failures) {
    if (failure.image) faulty_[*failure.image] |= failure.kind == Failure::Kind::killed;
    if (failure.search) {
      (failure.kind == Failure::Kind::symbol ? lacking_ : failed_).insert(&trace.searches[*failure.search]);
    }
  }
}

IndexedTrace::Key IndexedTrace::key_of(const Search& search) const {
  const bool has_ordinal = search.kind == Search::Kind::dependency;
  return {search.requester ? trace_.images[*search.requester].path : std::string_view(), search.ordinal,
          has_ordinal ? std::string_view() : search.load_path};
}

const Search* IndexedTrace::find(const Key& key) const {
  const auto found = searches_.find(key);
  return found == searches_.end() ? nullptr : found->second;
}

const dyld::LoadedImage* IndexedTrace::target(const Search& search) const {
  return search.target ? &trace_.images[*search.target] : nullptr;
}

Comparison compare(const IndexedTrace& before, const IndexedTrace& after, const Files& files) {
  return Comparer(before, after, files).run();
}

}  // namespace rpathfix::repair
