#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "journal/change.h"

/// The file journal.json. Its format is released: every later rpathfix must read what this one writes.
namespace rpathfix::journal {

/// Repairs are numbered from 1.
using RepairId = std::uint32_t;
inline constexpr RepairId last_id = 999'999'999;

/// Accepts only what std::to_string() writes, so that a repair has one name.
std::optional<RepairId> parse_id(std::string_view text);

/// "2026-03-01T10:00:00Z".
std::string in_iso_8601(std::time_t time);

/// All that is needed to undo one repair, apart from its backups. Paths are relative to the prefix.
struct Record {
  struct Entry {
    std::string path;
    std::string description;
    FileState before;  ///< Absent, a file or a link.
    FileState after;   ///< A file or a link. It has a time unless it is an edit.
    /// The packages that listed the path. Format 1 does not say.
    std::optional<std::vector<std::string>> owners = {};

    bool operator==(const Entry&) const = default;
  };

  RepairId id = 0;
  std::string time;
  std::vector<std::string> folders;  ///< Those that the repair makes, each after its parent.
  std::vector<Entry> changes;
  /// The time that journal.json was given. If it has another, the environment was copied without its times.
  std::optional<std::int64_t> mtime = {};

  bool operator==(const Record&) const = default;
};

/// What makes a record unfit to write or to act on, if anything. It does not look at the disk.
std::optional<std::string> flaw_in(const Record& record);

std::string to_json(const Record& record);

/// The record has no flaw. Throws `malformed`, with a message that starts with `name`.
Record parse_record(std::string_view json, std::string_view name);

}  // namespace rpathfix::journal
