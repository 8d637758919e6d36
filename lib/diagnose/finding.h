#pragma once

#include <string>
#include <vector>

#include "base/lists.h"
#include "diagnose/evidence.h"
#include "scan/faults/fault.h"
#include "scan/roots/root.h"

namespace rpathfix::diagnose {

using scan::ActivatedEnv;
using scan::ActivatedEnvPtr;
using scan::Fault;
using scan::Root;
using scan::Severity;

struct Rule;

/// One cause, with every failure that it explains.
struct Finding {
  const Rule* rule = nullptr;
  Severity severity = Severity::error;
  std::vector<std::string> paths;         ///< The files at fault, the chief one first.
  std::vector<Fault> faults;              ///< None if nothing fails yet.
  std::vector<std::string> affected;      ///< Sorted.
  Evidence evidence;                      ///< Of the chief file and failure.
  PackageEvidence packages;               ///< Empty until investigate() fills it in.
  MacEvidence mac;                        ///< Likewise.
  std::vector<std::string> noticed = {};  ///< With faults: those of `paths` that none of them is about.

  std::string path() const { return paths.empty() ? std::string() : paths.front(); }
  /// The files at fault that no simulation has met.
  const std::vector<std::string>& unmet_paths() const { return faults.empty() ? paths : noticed; }
  /// The files that asked, each once.
  std::vector<std::string> requesters() const {
    std::vector<std::string> files;
    for (const Fault& fault : faults) {
      if (!fault.requester.empty()) files.push_back(fault.requester);
    }
    sort_unique(files);
    return files;
  }
};

}  // namespace rpathfix::diagnose
