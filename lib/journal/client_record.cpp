#include "journal/client_record.h"

#include <fmt/format.h>
#include <boost/json/serialize.hpp>

#include "base/path.h"
#include "base/text.h"
#include "env/settings/channel.h"
#include "journal/json_fields.h"

namespace rpathfix::journal {
namespace {

constexpr std::int64_t client_format_version = 1;

env::InstalledBuild build_in(const JsonFields& fields, const JsonFields::Value& entry) {
  const env::Channel channel = env::Channel::parse(fields.string(entry, "channel"));
  return {{fields.string(entry, "name"), fields.string(entry, "version"), fields.string(entry, "build"), channel.name,
           channel.argument, fields.string(entry, "subdir")},
          fields.number(entry, "mtime").value_or(0)};
}

}  // namespace

std::string to_json(const ClientRecord& record) {
  std::vector<std::string> lines;
  lines.reserve(record.packages.size());
  for (const auto& [package, mtime] : record.packages) {
    lines.push_back(boost::json::serialize(boost::json::object{{"name", percent_encoded(package.name)},
                                                               {"version", percent_encoded(package.version)},
                                                               {"build", percent_encoded(package.build)},
                                                               {"channel", percent_encoded(package.channel_argument)},
                                                               {"subdir", percent_encoded(package.subdir)},
                                                               {"mtime", mtime}}));
  }
  return with_checksum(fmt::format(
      R"({{"version":{},"id":"{}","time":"{}","mark":"{}","folders":{},"python":{},"packages":[{}])",
      client_format_version, record.id, record.time, record.mark, boost::json::serialize(encoded_list(record.folders)),
      record.stands_in_for_python, "\n" + text::join(lines, ",\n") + "\n"));
}

ClientRecord parse_client_record(std::string_view json, std::string_view name) {
  const JsonFields fields(json, name, client_format_version);
  fields.require_checksum();
  const JsonFields::Value& root = fields.root();
  ClientRecord record{.id = parse_id(fields.string(root, "id")).value_or(0),
                      .time = fields.string(root, "time"),
                      .mark = fields.string(root, "mark"),
                      .folders = fields.strings(root, "folders"),
                      .stands_in_for_python = fields.field(root, "python") == JsonFields::Value(true)};
  if (record.id == 0) fields.bad_field("id");
  if (record.mark.empty() || record.mark.find_first_not_of("0123456789abcdef") != std::string::npos)
    fields.bad_field("mark");
  for (const std::string& folder : record.folders) {
    if (!path::is_absolute(folder) || !path::is_contained(folder.substr(1)) || path::normalize(folder) != folder)
      fields.bad_field("folders");
  }
  for (const JsonFields::Value& entry : fields.array(root, "packages"))
    record.packages.push_back(build_in(fields, entry));
  return record;
}

}  // namespace rpathfix::journal
