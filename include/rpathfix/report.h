#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "rpathfix/export.h"
#include "rpathfix/repair.h"
#include "rpathfix/trace.h"

namespace rpathfix {

/// A folder in which dyld looked for the library of a finding.
class RPATHFIX_API Place {
 public:
  const std::string& folder() const;       ///< Its real path, or "." for the working folder.
  const std::string& outcome() const;      ///< "absent", "refused", "broken-link" or "link-loop".
  const std::string& link_target() const;  ///< What such a link points to, as written.

 private:
  friend struct detail::Access;
  struct Data;
  explicit Place(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  std::shared_ptr<const Data> data_;
};

/// One way out of a finding.
class RPATHFIX_API Cure {
 public:
  const std::string& purpose() const;  ///< For people, such as "reinstall libffi".
  /// Commands to run in order, each a list of words. None when it is something to do by hand.
  const std::vector<std::vector<std::string>>& steps() const;
  const std::vector<std::string>& commands() const;  ///< The same, quoted for a shell.
  /// "simulated", "recorded" or "likely": how well it is known to work. docs/cures.md has the conditions.
  const std::string& basis() const;
  /// Whether the last step has conda, mamba or micromamba change the finding's environment, and any before it only
  /// prepare for that. Add --dry-run --json to that step for a plan that Inspector::preview() reads.
  bool is_transaction() const;

 private:
  friend struct detail::Access;
  struct Data;
  explicit Cure(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  std::shared_ptr<const Data> data_;
};

/// One cause, however many files it breaks.
class RPATHFIX_API Finding {
 public:
  const std::string& rule() const;         ///< One of rules().
  const std::string& severity() const;     ///< "error" or "warning".
  const std::string& prefix() const;       ///< Of its environment.
  const std::string& environment() const;  ///< The name of that, if it is on this disk.
  /// The archive that was being checked. With no environment, its files lie in the prefix "/PREFIX".
  const std::string& archive() const;
  const std::string& library() const;  ///< The load path that fails.
  const std::string& symbol() const;   ///< The first one that is missing, mangled.
  const std::string& path() const;     ///< The file at fault.
  const std::string& package() const;  ///< The conda or pip package that owns that file.
  /// The programs and modules that fail because of it, sorted.
  const std::vector<std::string>& affected() const;
  /// What a user would import or run to meet those, such as "scipy" or "ffmpeg": sorted, each once.
  const std::vector<std::string>& affected_names() const;
  /// The packages that bear on it, python among them, each as "NAME VERSION BUILD CHANNEL".
  const std::vector<std::string>& versions() const;
  /// Where dyld looked for the library, each folder once.
  const std::vector<Place>& places() const;

  /// The wording of these three is for people, and may change in any release.
  const std::string& message() const;
  const std::vector<std::string>& details() const;  ///< Sentences on the cause.
  const std::vector<std::string>& help() const;     ///< details(), and a sentence for each cure that has no command.

  /// Alternatives, the best first. `rpathfix fix` is among them when it can help.
  const std::vector<Cure>& cures() const;
  /// The commands of all the other cures, for the client that made the environment.
  const std::vector<std::string>& commands() const;

  /// "safe", "unsafe" or "none": the kind of repair that worked in simulation.
  const std::string& fix() const;
  const std::string& risk() const;           ///< Why the repair is unsafe, as a clause for people.
  const std::string& no_fix_reason() const;  ///< Why there is none. It is also the last of details().

 private:
  friend struct detail::Access;
  struct Data;
  explicit Finding(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  std::shared_ptr<const Data> data_;
};

/// One error of dyld's in a pasted text. Paths are as written.
class RPATHFIX_API LoaderError {
 public:
  /// "library-not-loaded", "symbol-not-found", "image-not-found" or "image-rejected".
  const std::string& kind() const;
  const std::string& library() const;
  const std::string& symbol() const;
  const std::string& referenced_from() const;
  const std::string& expected_in() const;
  const std::string& dlopen() const;          ///< The argument of dlopen; "" for an error at launch.
  const std::vector<Attempt>& tried() const;  ///< Only path() and reason() are known.

 private:
  friend struct detail::Access;
  struct Data;
  explicit LoaderError(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  std::shared_ptr<const Data> data_;
};

/// What Inspector::check() or Inspector::explain() found.
class RPATHFIX_API Report {
 public:
  const std::vector<Finding>& findings() const;    ///< In a stable order, errors first in each environment.
  bool broken() const;                             ///< Whether any finding is an error.
  const std::vector<LoaderError>& errors() const;  ///< The parse of the text that was explained.
  /// Sentences about the report as a whole, such as that a pasted failure no longer happens.
  const std::vector<std::string>& notes() const;
  /// Repairs that are half applied in these environments. undo() reverses them.
  const std::vector<Repair>& interrupted() const;
  /// The prefixes of those that are marked as frozen, and so are not to be changed.
  const std::vector<std::string>& frozen() const;

  /// What was checked, for people, such as "base (/Users/a/miniforge3)" or "3 environments"; "" after explain().
  const std::string& subject() const;
  const std::string& macos() const;  ///< The release that was simulated.
  const std::string& home() const;   ///< The user's home folder on that Mac, for hiding it.
  std::size_t checked() const;       ///< How many programs, modules and libraries a simulation was started from.
  std::size_t ignored() const;       ///< How many findings Options::ignore left out.

 private:
  friend struct detail::Access;
  struct Data;
  explicit Report(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  std::shared_ptr<const Data> data_;
};

}  // namespace rpathfix
