#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "dyld/checks/rejection.h"
#include "dyld/image_store.h"

namespace rpathfix::dyld {

/// What a real dyld has said. It outranks the simulation, which gives a file the benefit of any doubt.
struct Reported {
  /// Load paths, and flat or weak-definition symbols, that were not found. They are not taken on trust, as the
  /// system's otherwise are.
  std::set<std::string, std::less<>> missing;
  /// Load paths for which no default fallback folder had anything, or none was tried.
  std::set<std::string, std::less<>> without_fallbacks;
  /// Symbols, each with the file name of a system library that lacks it.
  std::set<std::pair<std::string, std::string>> lacking;
  /// Real paths of files that were refused. Each is refused while it has a mendable_fault().
  std::set<std::string, std::less<>> refused_files;
  /// Other refusals, by the Mach-O header and load commands of the slice, so that another build is judged afresh.
  std::map<std::string, Rejection, std::less<>> refusals;

  void add(const Reported& more);
  Objection objection_to(const std::string& real_path, const ImageFile& file, const macho::Slice& slice) const;
};

/// A fault that only some processes on some releases refuse, and that an edit can mend.
Objection mendable_fault(const ImageFile& file, const macho::Slice& slice);

}  // namespace rpathfix::dyld
