#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rpathfix/export.h"
#include "rpathfix/handle.h"
#include "rpathfix/image.h"
#include "rpathfix/library.h"
#include "rpathfix/options.h"
#include "rpathfix/plan.h"
#include "rpathfix/preview.h"
#include "rpathfix/report.h"
#include "rpathfix/search.h"
#include "rpathfix/trace.h"

namespace rpathfix {

/// Answers questions about a Mac's disk, and never writes to it. It remembers what it has read, so make a new one to
/// see changes, as after apply(). Threads may share it.
///
/// A read that fails throws "io", and one that finds a file replaced halfway through throws "changed".
class RPATHFIX_API Inspector {
 public:
  /// Throws "bad-option", or "not-found" for an environment, sysroot or host that is not there.
  explicit Inspector(const Options& options = {});

  /// What will not load, and why: in these files and folders, or with none in the whole environment. An argument that
  /// is no path is the name of an import ("scipy.linalg") or a package ("scikit-learn"), of python or R. It covers that
  /// package's files, and the modules of the packages that it requires. Throws "not-found" if it is none of these.
  ///
  /// A .conda, .tar.bz2 or .whl file is judged as it will be once installed: in the environment that the options name,
  /// or else alone. Its binaries go to a temporary file meanwhile. Throws "malformed" if it is damaged, and "limit".
  /// Any other zip or tar is judged as with Options::standalone. An app is judged as each of its architectures, and
  /// what it loads only on this Mac is a warning.
  Report check(const std::vector<std::string>& paths = {}) const;

  /// Diagnoses the errors in a text as people paste it. It simulates them where their files are on this disk, and
  /// otherwise says what the text makes certain.
  Report explain(std::string_view text) const;

  /// Simulates a transaction that has not happened. `plan` is what conda, mamba, micromamba or `pixi update` prints
  /// for --dry-run --json. Throws "malformed" for any other text, and if the client's solver failed.
  Preview preview(std::string_view plan) const;

  /// Looks in the catalog for builds with which these findings of one environment are gone, and nothing else fails. It
  /// keeps pins, and removes no package that the user asked for. It sees what the catalog downloads.
  BuildSearch search(const std::vector<Finding>& findings, const Catalog& catalog) const;
  /// The search's transaction as its client would make it, from one plan for each of BuildSearch::installs().
  Preview preview(const BuildSearch& search, const std::vector<std::string>& plans) const;

  /// Launches a program. Any other file is opened with RTLD_NOW by the host. An app may be given by its folder. For
  /// the name of an import or a package, the host opens each of its compiled modules, and the first that fails gives
  /// the verdict. Here, in show() and in why(), ARCHIVE/MEMBER is a file in an archive.
  Trace trace(const std::string& file) const;
  /// The host calls dlopen with a name, which may be a leaf, a relative path or start with `@`.
  Trace trace_dlopen(const std::string& name) const;

  /// Reads a file's load commands.
  Image image(const std::string& file) const;
  /// The same and more, which takes longer: every load command, the state of the signature, and the symbols if asked.
  Image show(const std::string& file, const ShowOptions& options = {}) const;

  /// Who needs a library. `name` is a path, a file's name, a package, or a library's name without its number and
  /// ending. For a package or an import with no library, it tells which packages require it. Throws "not-found" if
  /// nothing has that name and no file asks for it.
  std::vector<Library> why(const std::string& name) const;
  /// The real paths of the environment's Mach-O files, sorted.
  std::vector<std::string> images() const;
  /// The conda or pip package that installed a file, which may be gone; or "".
  std::string owner(const std::string& file) const;

  /// Plans the repair of what a report found, and of any fault that this uncovers. Throws "frozen" if the one
  /// environment that would change is frozen, "half-applied" if it holds an interrupted repair, and "changed" if a file
  /// has changed since it was read.
  ///
  /// Another Inspector's report says where to look, and this one's options say how. What either ignores is left. It is
  /// a "bad-option" if they name another sysroot or environment.
  Plan plan(const Report& report, const PlanOptions& options = {}) const;
  /// The same for some of the report's findings, as for an editor's quick fix. The others are left as they are, and are
  /// among Plan::remaining(). Throws "bad-option" for a finding that is not of this report.
  Plan plan_only(const Report& report, const std::vector<Finding>& findings, const PlanOptions& options = {}) const;

 private:
  struct Data;
  detail::DataPtr<Data> data_;
};

}  // namespace rpathfix
