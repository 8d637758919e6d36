#include <cstdint>
#include <cstdlib>
#include <string>

#include "env/records/history.h"

/// No history makes the parser throw, and each change that it reports is a change that can be looked up.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rpathfix;
  const env::History history(std::string(data, data + size));
  for (const env::Revision& revision : history.revisions()) {
    for (const env::PackageChange& change : revision.changes) {
      if (change.name.empty() || (change.added() && change.removed())) std::abort();
      if (history.events_of(change.name).empty()) std::abort();
    }
  }
  return 0;
}
