#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rpathfix/export.h"
#include "rpathfix/handle.h"

namespace rpathfix {

/// One place where dyld looked.
class RPATHFIX_API Attempt {
 public:
  const std::string& path() const RPATHFIX_LIFETIMEBOUND;  ///< As dyld prints it.
  /// Why it looked there: "load-path", "rpath", "variable", "fallback", "cryptex", "working-directory" or
  /// "already-loaded".
  const std::string& origin() const RPATHFIX_LIFETIMEBOUND;
  const std::string& detail() const RPATHFIX_LIFETIMEBOUND;  ///< The rpath as written, or the variable's name.
  const std::string& owner() const RPATHFIX_LIFETIMEBOUND;   ///< The image that holds the rpath.
  /// "loaded", "absent", "not-a-file", "unreadable", "not-mach-o", "damaged", "duplicate-rpath",
  /// "wrong-architecture", "wrong-platform", "wrong-file-type", "too-new", "bad-signature", "old-library" or "policy".
  const std::string& outcome() const RPATHFIX_LIFETIMEBOUND;
  const std::string& reason() const RPATHFIX_LIFETIMEBOUND;  ///< Why it did not load, in the words of this macOS.
  /// For people, whom dyld's "../../.." does not help: the real folder and the name, or path() if there is no such
  /// folder.
  const std::string& place() const RPATHFIX_LIFETIMEBOUND;
  /// The target, as written, if the outcome is "absent" because this is a broken link.
  const std::string& broken_link_to() const RPATHFIX_LIFETIMEBOUND;

 private:
  friend struct detail::Access;
  struct Data;
  explicit Attempt(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// The search for one dependency, for an inserted library or for the argument of dlopen.
class RPATHFIX_API Search {
 public:
  const std::string& kind() const RPATHFIX_LIFETIMEBOUND;  ///< "dependency", "dlopen" or "inserted".
  const std::string& load_path() const RPATHFIX_LIFETIMEBOUND;
  const std::string& referenced_from() const RPATHFIX_LIFETIMEBOUND;  ///< The real path of the image that asked.
  bool weak() const;
  /// The real path of the library, or its install name if it is in the shared cache; "" if none was found.
  const std::string& found() const RPATHFIX_LIFETIMEBOUND;
  bool in_shared_cache() const;
  /// In order, with repeats. If a library was found, the last one says how.
  const std::vector<Attempt>& attempts() const RPATHFIX_LIFETIMEBOUND;

 private:
  friend struct detail::Access;
  struct Data;
  explicit Search(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// One reason why a process stops.
class RPATHFIX_API Failure {
 public:
  /// "library", "symbol", "program" (it cannot start), "killed" (by the kernel, for a stale signature) or "damaged".
  const std::string& kind() const RPATHFIX_LIFETIMEBOUND;
  const std::string& library() const RPATHFIX_LIFETIMEBOUND;  ///< The load path that failed.
  const std::string& symbol() const RPATHFIX_LIFETIMEBOUND;
  /// The symbol as C++ spells it; "" if it is no C++ name.
  const std::string& demangled() const RPATHFIX_LIFETIMEBOUND;
  const std::string& referenced_from() const RPATHFIX_LIFETIMEBOUND;
  /// A library, "flat namespace", or "unknown" for a weak library that is absent.
  const std::string& expected_in() const RPATHFIX_LIFETIMEBOUND;
  const std::string& absent_library() const RPATHFIX_LIFETIMEBOUND;  ///< The load path of that absent library.
  const std::vector<Attempt>& tried() const RPATHFIX_LIFETIMEBOUND;
  /// The process dies only if it calls this function, so the failure leaves Trace::loads() true.
  bool lazy() const;
  bool is_unsigned() const;  ///< It was killed for having no signature, and not for a stale one.

 private:
  friend struct detail::Access;
  struct Data;
  explicit Failure(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// One simulated process: the launch of a program, and perhaps one dlopen in it.
class RPATHFIX_API Trace {
 public:
  bool loads() const;
  const std::string& macos() const RPATHFIX_LIFETIMEBOUND;
  const std::string& arch() const RPATHFIX_LIFETIMEBOUND;
  /// Of the environment whose variables and python were used.
  const std::string& prefix() const RPATHFIX_LIFETIMEBOUND;
  /// Its real path; "" for a dlopen whose host is not known.
  const std::string& program() const RPATHFIX_LIFETIMEBOUND;
  /// The real paths of the files on disk in load order, the program first.
  const std::vector<std::string>& images() const RPATHFIX_LIFETIMEBOUND;
  /// Every search in order, going on past a failure where dyld would stop.
  const std::vector<Search>& searches() const RPATHFIX_LIFETIMEBOUND;
  /// The search for one dependency, by its load path as written: that of the traced file if it has this dependency,
  /// and otherwise the first in the process.
  std::optional<Search> search_for(std::string_view load_path) const;
  /// What dyld itself would meet, in its order.
  const std::vector<Failure>& failures() const RPATHFIX_LIFETIMEBOUND;
  /// Those, and the ones that it would meet if it went on, as searches() does.
  const std::vector<Failure>& all_failures() const RPATHFIX_LIFETIMEBOUND;
  const std::string& dyld_message() const RPATHFIX_LIFETIMEBOUND;  ///< What this macOS would print.

 private:
  friend struct detail::Access;
  struct Data;
  explicit Trace(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

}  // namespace rpathfix
