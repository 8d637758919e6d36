#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/memo.h"
#include "diagnose/finding.h"
#include "scan/simulator.h"
#include "scan/survey.h"

namespace rpathfix::diagnose {

/// What a rule has to go on. The environment and the survey must outlive it.
class RuleContext {
 public:
  RuleContext(const ActivatedEnv& env, const scan::Survey& survey) : env_(env), survey_(survey) {}

  const ActivatedEnv& env() const { return env_; }
  const scan::Survey& survey() const { return survey_; }
  const Root& first_root(const Fault& fault) const { return survey_.roots[fault.roots.front()]; }

  /// False for a file that a post-link script's or a package's files load, and that is none of them.
  bool is_in_scope(const std::string& real_path) const;
  /// Whether the whole environment was asked about, or a name that covers this package.
  bool is_in_scope(const env::Package& package) const;
  /// Whether only files and folders were asked about, and no package.
  bool is_of_files() const { return !survey_.scope.whole() && !survey_.named; }

  /// The paths of these roots, sorted. Libraries count only if there is no program or module among them.
  std::vector<std::string> paths_of(const std::vector<std::size_t>& roots) const;

  /// A key that is equal for the files of one package: its record, else the folder of its language's package or
  /// app. Failing those it is the path in an environment, and the folder outside one.
  std::string package_key(const std::string& path) const;

  /// The identities of the faults that a root meets when these variables are not set.
  const std::unordered_set<std::string>& faults_without(const std::vector<std::string>& variables,
                                                        std::size_t root) const;

 private:
  const ActivatedEnv& env_;
  const scan::Survey& survey_;
  Memo<std::string, std::unique_ptr<const scan::Simulator>> simulators_;
  Memo<std::string, std::unordered_set<std::string>> faults_;
};

}  // namespace rpathfix::diagnose
