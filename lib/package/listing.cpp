#include "package/listing.h"

#include "base/text.h"
#include "env/formats/reading.h"
#include "env/records/record.h"
#include "package/client_output.h"

namespace rpathfix::package {
namespace {

/// The first line is "NAME (NEWEST)".
std::optional<std::vector<env::Package>> releases_in(std::string_view text) {
  constexpr std::string_view label = "Available versions:";
  std::string_view name;
  for (const std::string_view line : env::LinesOf(text)) {
    if (!line.starts_with(label)) {
      name = line.substr(0, line.find(' '));
      continue;
    }
    std::vector<env::Package> releases;
    for (const std::string_view version : text::split(line.substr(label.size()), ','))
      releases.push_back(
          {.name = std::string(name), .version = std::string(text::trim(version)), .installer = env::Installer::pip});
    return releases;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<env::Package>> parse_listing(std::string_view text) {
  const env::Json document = ClientOutput(text).answer();
  if (!document.is_object()) return releases_in(text);
  std::vector<env::Package> builds;
  const std::string exception = document["exception_name"].string();
  if (!exception.empty()) return exception.starts_with("PackagesNotFound") ? std::optional(builds) : std::nullopt;
  if (document["success"].is_false()) return std::nullopt;
  // micromamba has one list. conda has one for each name, and pixi for each subdir.
  for (const auto& [key, list] :
       (document["result"]["pkgs"].items().empty() ? document : document["result"]).members()) {
    for (const env::Json& record : list.items()) {
      if (!record["name"].string().empty()) builds.push_back(env::package_in_record(record));
    }
  }
  return builds;
}

}  // namespace rpathfix::package
