#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "dyld/trace.h"
#include "scan/activated_env.h"
#include "scan/roots/root.h"

namespace rpathfix::repair {

/// The programs and modules of one environment whose searches lead into another, as a venv's do into its base.
struct DependantEnv {
  std::string prefix;
  dyld::Settings settings;  ///< With its own environment activated.
  std::vector<scan::Root> roots;
};

/// Where a process finds a file or link, or looks for one.
std::set<std::string> folders_touched(const fs::Disk& disk, const scan::Root& root, const dyld::Trace& trace);

/// Finds who else relies on an environment that is to be repaired. That takes a quick check of every environment on
/// the machine, so each is looked at only when asked for, and once.
class DependantEnvs {
 public:
  /// `run` holds the prefixes that were asked about, which count even if nothing else would find them.
  explicit DependantEnvs(std::vector<std::string> run);

  std::vector<DependantEnv> of(const scan::ActivatedEnv& env);
  /// After a repair of `prefix`, its searches and those of its dependants may lead elsewhere.
  void forget(const std::string& prefix);

 private:
  /// One environment as a dependant, by the prefix that it depends on.
  using Uses = std::map<std::string, DependantEnv>;

  const std::vector<std::string>& candidates_for(const scan::ActivatedEnv& env);

  std::vector<std::string> run_;
  /// Its disk serves every search for candidates, since no repair makes or ends an environment.
  scan::ActivatedEnvPtr first_;
  std::map<std::string, std::vector<std::string>> candidates_;
  std::map<std::string, Uses> uses_;
};

}  // namespace rpathfix::repair
