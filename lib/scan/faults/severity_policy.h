#pragma once

#include <string>

#include "base/memo.h"
#include "scan/roots/preloading.h"
#include "scan/survey.h"

namespace rpathfix::scan {

/// Guards against false alarms. A simulation has to pick a host and an order of imports, and the files do not always
/// say which. A failure that another choice might avoid is at most a warning.
class SeverityPolicy {
 public:
  SeverityPolicy(const ActivatedEnv& env, const Preloading& preloading, const Survey& survey)
      : env_(env), preloading_(preloading), survey_(survey), scope_(survey.scope) {}

  Severity weigh(const Fault& fault, const Root& root) const;

 private:
  /// What does not depend on the root.
  struct Facts {
    bool obstructed = false;   ///< A file or link is at fault, whoever loads it.
    bool nowhere = false;      ///< No library of that name is in the environment.
    bool is_answered = false;  ///< A library there has the load path as its install name.
  };

  const Facts& facts(const Fault& fault) const;
  Severity weigh_search(const Fault& fault, const Root& root) const;
  Severity weigh_own_file(const Fault& fault, const Root& root) const;
  Severity weigh_preloaded(const Fault& fault, const Root& root) const;
  bool is_spare_back_end(const Fault& fault, const Root& root) const;

  const ActivatedEnv& env_;
  const Preloading& preloading_;
  const Survey& survey_;
  const Scope& scope_;
  Memo<const Fault*, Facts> facts_;
};

}  // namespace rpathfix::scan
