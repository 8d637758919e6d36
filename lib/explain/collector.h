#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "explain/error_locator.h"
#include "explain/explanation.h"

namespace rpathfix::explain {

/// Gathers an explanation. It says each thing once, and leaves out what the user ignores or did not ask about.
class Collector {
 public:
  /// The first three must outlive this.
  Collector(const scan::EnvSelector& envs, const ErrorLocator& locator, const paste::Paste& paste,
            std::string active_prefix)
      : envs_(envs), machine_(envs.machine()), locator_(locator), paste_(paste), active_(std::move(active_prefix)) {}

  void note(std::string sentence);
  void note_that_it_loads(const ActivatedEnv& env, const std::string& file);

  bool is_ignored(const Finding& finding) const;
  bool accounts_for(const Finding& finding, const paste::LoaderError& error) const;
  /// Once the errors have their causes, other findings would only bury them.
  void keep_relevant(Diagnosis& diagnosis, const std::vector<paste::LoaderError>& errors, bool all_settled);

  /// Warns as well if `failing_file` is of another environment than the active one.
  void add(Diagnosis diagnosis, const std::string& failing_file);
  /// For an installed library that nothing in its environment asks for.
  void add_unreached(const ActivatedEnv& env, const paste::LoaderError& error, const std::string& library);
  /// Says whether this disk had something to add.
  bool add_from_text(const paste::LoaderError& error);

  Explanation take() && { return std::move(result_); }

 private:
  bool is_inactive(const ActivatedEnv& env, const std::string& file) const;

  const scan::EnvSelector& envs_;
  const scan::Machine& machine_;
  const ErrorLocator& locator_;
  const paste::Paste& paste_;
  std::string active_;
  Explanation result_;
  std::set<std::string> noted_;
  std::map<std::string, std::size_t> text_only_positions_;
};

}  // namespace rpathfix::explain
