#include "scan/faults/fault.h"

#include <algorithm>

#include <fmt/format.h>

namespace rpathfix::scan {
namespace {

Fault fault_of(const dyld::Trace& trace, const dyld::Failure& failure) {
  using Kind = dyld::Failure::Kind;
  const std::string image = failure.image ? trace.images[*failure.image].path : "";
  const dyld::Search* search = failure.search ? &trace.searches[*failure.search] : nullptr;
  Fault fault{.arch = trace.arch};
  if (search != nullptr) fault.load_path = search->load_path;

  if (failure.kind == Kind::symbol) {
    fault.requester = image;
    fault.symbol = failure.symbol;
    fault.lazy = failure.lazy;
    if (failure.expected_in) fault.expected_in = trace.images[*failure.expected_in].path;
    fault.was_loaded = search != nullptr && !search->attempts.empty() &&
                       search->attempts.back().origin == dyld::Origin::already_loaded;
    if (search != nullptr && fell_back(*search))
      fault.attempts = {search->attempts.begin(), search->attempts.end() - 1};
  } else if (failure.kind == Kind::library && search != nullptr) {
    if (search->kind != dyld::Search::Kind::dlopen) fault.requester = image;
    fault.attempts = search->attempts;
  } else {
    dyld::Attempt attempt = failure.attempt;
    if (failure.kind == Kind::killed) attempt.outcome = dyld::Outcome::bad_signature;
    if (failure.kind == Kind::tables) attempt.outcome = dyld::Outcome::damaged;
    if (!image.empty()) attempt.path = attempt.file = image;
    fault.load_path = attempt.path;
    fault.attempts = {attempt};
  }
  return fault;
}

}  // namespace

const dyld::Attempt* Fault::refusal() const {
  const auto refused = [](const dyld::Attempt& attempt) { return attempt.outcome != dyld::Outcome::absent; };
  const auto found = std::ranges::find_if(attempts, refused);
  return found == attempts.end() ? nullptr : &*found;
}

std::string Fault::identity() const {
  const dyld::Attempt* refused = refusal();
  return fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5}{0}{6}{0}{7}", '\0', requester, load_path, symbol, expected_in, arch,
                     lazy, refused == nullptr ? "" : refused->file);
}

bool fell_back(const dyld::Search& search) {
  return search.target && !search.attempts.empty() && search.attempts.back().origin == dyld::Origin::fallback &&
         search.attempts.back().outcome == dyld::Outcome::loaded;
}

std::vector<Fault> faults_of(const dyld::Trace& trace) {
  std::vector<Fault> faults;
  faults.reserve(trace.failures.size());
  for (const dyld::Failure& failure : trace.failures) faults.push_back(fault_of(trace, failure));
  return faults;
}

}  // namespace rpathfix::scan
