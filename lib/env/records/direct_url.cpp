#include "env/records/direct_url.h"

#include "base/path.h"
#include "base/secrets.h"
#include "base/text.h"
#include "env/formats/reading.h"

namespace rpathfix::env {
namespace {

DirectUrl on_this_disk(const fs::Disk& disk, const std::string& url, const Json& record) {
  const std::string_view after_host = std::string_view(url).substr(std::min(url.find('/', 7), url.size()));
  DirectUrl source{text::percent_decoded(after_host).value_or("")};
  const std::string subdirectory = record["subdirectory"].string();
  if (!subdirectory.empty()) source.place = path::join(source.place, subdirectory);
  // pip would take a path that is not there for the name of a package.
  if (!disk.resolve(source.place)) return source;
  if (record["dir_info"]["editable"].is_true()) source.same = {"-e"};
  source.same.push_back(source.place);
  source.newest = source.same;
  return source;
}

}  // namespace

std::optional<DirectUrl> direct_url_of(const fs::Disk& disk, const Package& package) {
  if (!package.is_wheel()) return std::nullopt;
  const std::string file = package.record + "/direct_url.json";
  if (!disk.resolve_parent(file)) {
    // The public index takes no local version, such as 1.0+g1a2b3c.
    return text::contains(package.version, "+") ? std::optional(DirectUrl{}) : std::nullopt;
  }
  const Json record = read_json(disk, file);
  const std::string url = record["url"].string();
  const Json repository = record["vcs_info"];
  if (url.starts_with("file://") && !repository.is_object()) return on_this_disk(disk, url, record);
  const std::string location = repository.is_object() ? repository["vcs"].string() + "+" + url : url;
  if (!text::contains(url, "://") || location.starts_with('-') || hide_secrets(url) != url)
    return DirectUrl{hide_secrets(url)};

  // With `NAME @` before it, pip refuses the URL of a repository on this disk.
  const auto requirement = [&](const std::string& revision) {
    const std::string subdirectory = record["subdirectory"].string();
    return location + (revision.empty() ? "" : "@" + revision) +
           (subdirectory.empty() ? "" : "#subdirectory=" + subdirectory);
  };
  DirectUrl source{url, {requirement(repository["commit_id"].string())}};
  if (repository.is_object()) source.newest = {requirement(repository["requested_revision"].string())};
  return source;
}

}  // namespace rpathfix::env
