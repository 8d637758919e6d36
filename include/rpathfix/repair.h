#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "rpathfix/export.h"
#include "rpathfix/handle.h"
#include "rpathfix/options.h"

namespace rpathfix {

/// One file or link that a repair puts in place.
class RPATHFIX_API Change {
 public:
  const std::string& path() const RPATHFIX_LIFETIMEBOUND;
  /// "link"; "edit" for new load commands or a new signature; or "file" for a whole file that is restored or copied.
  /// The journals of release 1.0 do not tell the last two apart, and give "file". After an interrupted change of
  /// packages there is also "package", for one that was set aside in its cache or changed by the client.
  const std::string& kind() const RPATHFIX_LIFETIMEBOUND;
  const std::string& description() const RPATHFIX_LIFETIMEBOUND;
  /// In what undo() returns: the file was no longer the repair's, and was left as it is. The description says why.
  bool skipped() const;

 private:
  friend struct detail::Access;
  struct Data;
  explicit Change(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// One entry in an environment's journal.
class RPATHFIX_API Repair {
 public:
  const std::string& id() const RPATHFIX_LIFETIMEBOUND;
  const std::string& prefix() const RPATHFIX_LIFETIMEBOUND;
  const std::string& time() const RPATHFIX_LIFETIMEBOUND;  ///< When it began, in ISO 8601.
  /// "applied", "interrupted" or "undone". repairs() also tells "running" from "interrupted".
  const std::string& state() const RPATHFIX_LIFETIMEBOUND;
  const std::vector<Change>& changes() const RPATHFIX_LIFETIMEBOUND;
  /// Why its journal cannot be read: it is damaged, or from a later release. There is then no time and no changes.
  const std::string& problem() const RPATHFIX_LIFETIMEBOUND;
  /// In what undo() returns: the commands that take back what a client had done, each a list of words.
  const std::vector<std::vector<std::string>>& way_back() const RPATHFIX_LIFETIMEBOUND;

 private:
  friend struct detail::Access;
  struct Data;
  explicit Repair(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  detail::DataPtr<Data> data_;
};

/// The repairs made in the chosen environments, oldest first in each.
RPATHFIX_API std::vector<Repair> repairs(const Options& options = {});

/// Reverses a repair, finished or interrupted; by default the last one that stands. A file that has since been removed,
/// or installed again with the same content, is skipped. Throws "not-found" if there is no such repair, "changed" if
/// one of a finished repair's files has other content, and also "frozen", "locked", "malformed", "io" or
/// "half-applied".
RPATHFIX_API Repair undo(const Options& options = {}, const std::string& id = {});

/// The same, but a file with other content is skipped too. The repair then counts as undone.
RPATHFIX_API Repair undo_skipping_changed(const Options& options = {}, const std::string& id = {});

}  // namespace rpathfix
