#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "rpathfix/export.h"
#include "rpathfix/handle.h"
#include "rpathfix/repair.h"
#include "rpathfix/trace.h"

namespace rpathfix {

/// A folder in which dyld looked for the library of a finding.
class RPATHFIX_API Place {
 public:
  const std::string& folder() const RPATHFIX_LIFETIMEBOUND;   ///< Its real path, or "." for the working folder.
  const std::string& outcome() const RPATHFIX_LIFETIMEBOUND;  ///< "absent", "refused", "broken-link" or "link-loop".
  const std::string& link_target() const RPATHFIX_LIFETIMEBOUND;  ///< What such a link points to, as written.

 private:
  friend struct detail::Access;
  struct Data;
  explicit Place(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// One way to cure a finding.
class RPATHFIX_API Cure {
 public:
  const std::string& purpose() const RPATHFIX_LIFETIMEBOUND;  ///< For people, such as "reinstall libffi".
  /// Commands to run in order, each a list of words. None when it is something to do by hand.
  const std::vector<std::vector<std::string>>& steps() const RPATHFIX_LIFETIMEBOUND;
  const std::vector<std::string>& commands() const RPATHFIX_LIFETIMEBOUND;  ///< The same, quoted for a shell.
  /// "simulated", "recorded" or "likely": how well it is known to work. docs/cures.md has the conditions.
  const std::string& basis() const RPATHFIX_LIFETIMEBOUND;
  /// Whether the last step has conda, mamba or micromamba change the finding's environment, and any before it only
  /// prepare for that. Add --dry-run --json to that step for a plan that Inspector::preview() reads.
  bool is_transaction() const;
  /// Whether it is `rpathfix fix`, with or without --packages.
  bool is_repair() const;

 private:
  friend struct detail::Access;
  struct Data;
  explicit Cure(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// One cause, however many files it breaks.
class RPATHFIX_API Finding {
 public:
  const std::string& rule() const RPATHFIX_LIFETIMEBOUND;         ///< One of rules().
  const std::string& severity() const RPATHFIX_LIFETIMEBOUND;     ///< "error" or "warning".
  const std::string& prefix() const RPATHFIX_LIFETIMEBOUND;       ///< Of its environment.
  const std::string& environment() const RPATHFIX_LIFETIMEBOUND;  ///< The name of that, if it is on this disk.
  /// The archive that was being checked. With no environment, its files lie in the prefix "/PREFIX".
  const std::string& archive() const RPATHFIX_LIFETIMEBOUND;
  const std::string& library() const RPATHFIX_LIFETIMEBOUND;  ///< The load path that fails.
  const std::string& symbol() const RPATHFIX_LIFETIMEBOUND;   ///< The first one that is missing, mangled.
  const std::string& path() const RPATHFIX_LIFETIMEBOUND;     ///< The file at fault.
  const std::string& package() const RPATHFIX_LIFETIMEBOUND;  ///< The conda or pip package that owns that file.
  /// The programs and modules that fail because of it, sorted.
  const std::vector<std::string>& affected() const RPATHFIX_LIFETIMEBOUND;
  /// What a user would import or run to meet those, such as "scipy" or "ffmpeg": sorted, each once.
  const std::vector<std::string>& affected_names() const RPATHFIX_LIFETIMEBOUND;
  /// The packages that bear on it, python among them, each as "NAME VERSION BUILD CHANNEL".
  const std::vector<std::string>& versions() const RPATHFIX_LIFETIMEBOUND;
  /// Where dyld looked for the library, each folder once.
  const std::vector<Place>& places() const RPATHFIX_LIFETIMEBOUND;

  /// The wording of these three is for people, and may change in any release.
  const std::string& message() const RPATHFIX_LIFETIMEBOUND;
  const std::vector<std::string>& details() const RPATHFIX_LIFETIMEBOUND;  ///< Sentences on the cause.
  /// details(), and a sentence for each cure that has no command.
  const std::vector<std::string>& help() const RPATHFIX_LIFETIMEBOUND;

  /// Alternatives, the best first. `rpathfix fix` is among them when it can help.
  const std::vector<Cure>& cures() const RPATHFIX_LIFETIMEBOUND;

  /// "safe", "unsafe" or "none": the kind of repair that worked in simulation.
  const std::string& fix() const RPATHFIX_LIFETIMEBOUND;
  const std::string& risk() const RPATHFIX_LIFETIMEBOUND;  ///< Why the repair is unsafe, as a clause for people.
  /// Why there is none. It is also the last of details().
  const std::string& no_fix_reason() const RPATHFIX_LIFETIMEBOUND;

 private:
  friend struct detail::Access;
  struct Data;
  explicit Finding(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// One error of dyld's in a pasted text. Paths are as written.
class RPATHFIX_API LoaderError {
 public:
  /// "library-not-loaded", "symbol-not-found", "image-not-found" or "image-rejected".
  const std::string& kind() const RPATHFIX_LIFETIMEBOUND;
  const std::string& library() const RPATHFIX_LIFETIMEBOUND;
  const std::string& symbol() const RPATHFIX_LIFETIMEBOUND;
  const std::string& referenced_from() const RPATHFIX_LIFETIMEBOUND;
  const std::string& expected_in() const RPATHFIX_LIFETIMEBOUND;
  const std::string& dlopen() const RPATHFIX_LIFETIMEBOUND;  ///< The argument of dlopen; "" for an error at launch.
  const std::vector<Attempt>& tried() const RPATHFIX_LIFETIMEBOUND;  ///< Only path() and reason() are known.

 private:
  friend struct detail::Access;
  struct Data;
  explicit LoaderError(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// An environment that a report covers.
class RPATHFIX_API CheckedEnvironment {
 public:
  const std::string& prefix() const RPATHFIX_LIFETIMEBOUND;
  const std::string& name() const RPATHFIX_LIFETIMEBOUND;
  bool broken() const;                                       ///< Whether what was checked in it has an error.
  const std::string& python() const RPATHFIX_LIFETIMEBOUND;  ///< Its version, such as "3.12"; "" if it has none.
  /// "arm64" or "x86_64": that of its python, or else of most of its packages; or "".
  const std::string& arch() const RPATHFIX_LIFETIMEBOUND;
  std::size_t checked() const;  ///< How many of its programs and modules were simulated.

 private:
  friend struct detail::Access;
  struct Data;
  explicit CheckedEnvironment(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// What Inspector::check() or Inspector::explain() found.
class RPATHFIX_API Report {
 public:
  /// In a stable order, errors first in each environment.
  const std::vector<Finding>& findings() const RPATHFIX_LIFETIMEBOUND;
  bool broken() const;                                                    ///< Whether any finding is an error.
  const std::vector<LoaderError>& errors() const RPATHFIX_LIFETIMEBOUND;  ///< The parse of the text that was explained.
  /// Sentences about the report as a whole, such as that a pasted failure no longer happens.
  const std::vector<std::string>& notes() const RPATHFIX_LIFETIMEBOUND;
  /// Repairs that are half applied in these environments. undo() reverses them.
  const std::vector<Repair>& interrupted() const RPATHFIX_LIFETIMEBOUND;
  /// The prefixes of those that are marked as frozen, and so are not to be changed.
  const std::vector<std::string>& frozen() const RPATHFIX_LIFETIMEBOUND;
  const std::vector<CheckedEnvironment>& envs() const RPATHFIX_LIFETIMEBOUND;

  /// What was checked, for people, such as "base (/Users/a/miniforge3)" or "3 environments"; "" after explain().
  const std::string& subject() const RPATHFIX_LIFETIMEBOUND;
  const std::string& macos() const RPATHFIX_LIFETIMEBOUND;  ///< The release that was simulated.
  const std::string& home() const RPATHFIX_LIFETIMEBOUND;   ///< The user's home folder on that Mac, for hiding it.
  std::size_t checked() const;  ///< How many programs, modules and libraries a simulation was started from.
  std::size_t ignored() const;  ///< How many findings Options::ignore left out.

 private:
  friend struct detail::Access;
  struct Data;
  explicit Report(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

}  // namespace rpathfix
