#include "journal/record.h"

#include <array>
#include <unordered_set>

#include <fmt/format.h>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "base/escape.h"
#include "base/folding.h"
#include "base/path.h"
#include "base/text.h"
#include "journal/json_fields.h"

namespace rpathfix::journal {
namespace {

namespace json = boost::json;
using Kind = FileState::Kind;

constexpr std::int64_t format_version = 2;
/// macOS's PATH_MAX.
constexpr std::size_t path_bytes = 1024;

bool is_plain_path(const std::string& path) {
  return path.size() < path_bytes && path::is_contained(path) && path::normalize(path) == path;
}

/// The path is escaped, since a NUL in it would cut the message short.
std::string not_plain(const std::string& path) {
  return escape::for_terminal(path) + " is not a plain path inside the environment";
}

bool is_file_or_link(const FileState& state) {
  if (state.kind == Kind::link) return !state.target.empty() && !text::contains(state.target, {"\0", 1});
  return state.kind == Kind::file && state.mode <= 07777 && state.sha256.size() == 64 &&
         state.sha256.find_first_not_of("0123456789abcdef") == std::string::npos;
}

json::value state_to_json(const FileState& state) {
  if (state.kind == Kind::absent) return json::object{{"kind", "absent"}};
  json::object fields =
      state.kind == Kind::link
          ? json::object{{"kind", "link"}, {"target", percent_encoded(state.target)}}
          : json::object{{"kind", "file"}, {"sha256", state.sha256}, {"mode", fmt::format("{:04o}", state.mode)}};
  if (state.mtime) fields["mtime"] = *state.mtime;
  return fields;
}

FileState state_in(const JsonFields& fields, const json::value& object) {
  const std::string kind = fields.string(object, "kind");
  if (kind == "absent") return {};
  const std::optional<std::int64_t> mtime = fields.number(object, "mtime");
  if (kind == "link") return {.kind = Kind::link, .target = fields.string(object, "target"), .mtime = mtime};
  if (kind != "file") fields.bad_field("kind");
  const std::optional<std::uint32_t> mode = text::to_number(fields.string(object, "mode"), 8);
  if (!mode) fields.bad_field("mode");
  return {.kind = Kind::file, .sha256 = fields.string(object, "sha256"), .mode = *mode, .mtime = mtime};
}

}  // namespace

std::optional<RepairId> parse_id(std::string_view text) {
  const std::optional<std::uint32_t> number = text::to_number(text);
  return number && *number <= last_id && !text.starts_with('0') ? number : std::nullopt;
}

std::string in_iso_8601(std::time_t time) {
  std::tm parts{};
  ::gmtime_r(&time, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

std::optional<std::string> flaw_in(const Record& record) {
  if (record.id == 0 || record.id > last_id) return "the repair's number is out of range";
  std::unordered_set<std::string> taken;
  for (const std::string& folder : record.folders) {
    if (!is_plain_path(folder)) return not_plain(folder);
    taken.insert(text::folded(folder));
  }
  for (const Record::Entry& change : record.changes) {
    const bool is_new = change.before.kind == Kind::absent;
    if (!is_plain_path(change.path)) return not_plain(change.path);
    if (!(is_new || is_file_or_link(change.before)) || !is_file_or_link(change.after)) {
      return change.path + " is not described as a file or a link";
    }
    // Two files that exist are two files, but two new names may turn out to be one on a Mac's disk.
    if (!taken.insert(is_new ? text::folded(change.path) : change.path).second)
      return change.path + " is changed twice";
  }
  return std::nullopt;
}

std::string to_json(const Record& record) {
  std::vector<std::string> lines;
  lines.reserve(record.changes.size());
  for (const Record::Entry& change : record.changes) {
    json::object fields{{"path", percent_encoded(change.path)},
                        {"description", percent_encoded(change.description)},
                        {"before", state_to_json(change.before)},
                        {"after", state_to_json(change.after)}};
    if (change.owners) fields["owners"] = encoded_list(*change.owners);
    lines.push_back(json::serialize(fields));
  }
  // One change a line, for whoever has to recover by hand.
  return with_checksum(fmt::format("{{\"version\":{},\"id\":\"{}\",\"time\":{},{}\"folders\":{},\"changes\":[\n{}\n]",
                                   format_version, record.id,
                                   json::serialize(json::string(percent_encoded(record.time))),
                                   record.mtime ? fmt::format("\"mtime\":{},", *record.mtime) : "",
                                   json::serialize(encoded_list(record.folders)), text::join(lines, ",\n")));
}

Record parse_record(std::string_view json, std::string_view name) {
  const JsonFields fields(json, name, format_version);
  if (fields.version() > 1) fields.require_checksum();
  const JsonFields::Value& root = fields.root();
  Record record{.id = parse_id(fields.string(root, "id")).value_or(0),
                .time = fields.string(root, "time"),
                .folders = fields.strings(root, "folders"),
                .mtime = fields.number(root, "mtime")};
  for (const JsonFields::Value& change : fields.array(root, "changes")) {
    record.changes.push_back({fields.string(change, "path"), fields.string(change, "description"),
                              state_in(fields, fields.field(change, "before")),
                              state_in(fields, fields.field(change, "after"))});
    if (change.get_object().contains("owners")) record.changes.back().owners = fields.strings(change, "owners");
  }
  if (const std::optional<std::string> flaw = flaw_in(record)) fields.damaged(*flaw);
  return record;
}

}  // namespace rpathfix::journal
