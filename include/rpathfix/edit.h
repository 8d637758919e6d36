#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "rpathfix/export.h"
#include "rpathfix/handle.h"
#include "rpathfix/options.h"

namespace rpathfix {

/// One change to a file's load commands. Each is named after install_name_tool's flag for it.
class RPATHFIX_API Edit {
 public:
  static Edit add_rpath(std::string rpath);                        ///< -add_rpath
  static Edit delete_rpath(std::string rpath);                     ///< -delete_rpath
  static Edit change_rpath(std::string from, std::string to);      ///< -rpath
  static Edit change_load_path(std::string from, std::string to);  ///< -change
  static Edit change_install_name(std::string install_name);       ///< -id
  /// Ours alone: a section that takes no room in the file gives no offset in it, as macOS 27 demands.
  static Edit clear_zero_fill_offsets();
  /// Ours alone: of equal rpaths only the first stays, so the order of the search does not change.
  static Edit drop_duplicate_rpaths();

 private:
  friend struct detail::Access;
  struct Data;
  explicit Edit(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// What edit_file() did.
class RPATHFIX_API EditedFile {
 public:
  const std::string& path() const RPATHFIX_LIFETIMEBOUND;  ///< The real path.
  bool changed() const;  ///< False if the file was already as asked, and so was not written.
  bool dry_run() const;  ///< Nothing was written, and changed() tells whether it would be.
  /// Sentences for people, such as that an edit was passed over or a certificate was lost.
  const std::vector<std::string>& warnings() const RPATHFIX_LIFETIMEBOUND;

 private:
  friend struct detail::Access;
  struct Data;
  explicit EditedFile(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// Makes the edits in every slice, within the header padding, and signs the file again ad hoc; with no edits it only
/// signs. As in install_name_tool, a change to a load path or install name that the file lacks is passed over.
///
/// A new file is renamed over the old one, so its hard links keep the old content. No journal is kept. Of the options,
/// only `sysroot` and `cwd` matter. Throws "no-room", "malformed", "not-found", "bad-option", "frozen", "locked",
/// "half-applied" or "io", and "changed" if another program replaces the file meanwhile.
RPATHFIX_API EditedFile edit_file(const std::string& file, const std::vector<Edit>& edits, const Options& options = {});

struct EditOptions {
  bool dry_run = {};
};

/// The same for several files: all are edited, or none is. There is one result for each real file, so a link and its
/// target count once. One install name for several libraries is a "bad-option".
RPATHFIX_API std::vector<EditedFile> edit_files(const std::vector<std::string>& files, const std::vector<Edit>& edits,
                                                const EditOptions& edit_options = {}, const Options& options = {});

}  // namespace rpathfix
