#include "env/records/record.h"

#include <unordered_set>
#include <utility>

#include "base/fail.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "env/settings/channel.h"

namespace rpathfix::env {
namespace {

Channel channel_in_record(const Json& record) {
  // The URL says more than the bare name that micromamba writes, which for a private channel is not enough for -c.
  const std::string url = record["url"].string();
  Channel from_url = Channel::parse(path::parent(std::string_view(url).substr(0, url.find('?'))));
  Channel channel = Channel::parse(record["channel"].string());
  // conda's plan has this in place of the URL.
  if (url.empty()) from_url = Channel::parse(record["base_url"].string());
  if (channel.name.empty()) channel = Channel::parse(record["schannel"].string());
  if (channel.name.empty() || (!from_url.name.empty() && is_same_channel(channel.name, from_url.name))) return from_url;
  if (channel.subdir.empty()) channel.subdir = from_url.subdir;
  return channel;
}

/// A line of info/has_prefix is "placeholder mode path", or a path alone.
RecordedFile file_in_has_prefix(std::string_view line) {
  const std::vector<std::string_view> words = words_of(line);
  if (words.size() < 3 || !is_one_of(words[1], {"text", "binary"})) {
    // In two pieces, or conda would replace it in our own program when that is installed.
    return {.path = std::string(unquote(line)), .placeholder = std::string("/opt/anaconda1") + "anaconda2anaconda3"};
  }
  return {.path = std::string(unquote(line.substr(words[2].data() - line.data()))),
          .placeholder = std::string(unquote(words[0])),
          .mode = words[1] == "binary" ? RecordedFile::Mode::binary : RecordedFile::Mode::text};
}

}  // namespace

Package package_in_record(const Json& record) {
  const Channel channel = channel_in_record(record);
  Package package{
      .name = record["name"].string(),
      .version = record["version"].string(),
      .build = record["build"].string(),
      .channel = channel.name,
      .channel_argument = channel.argument,
      .subdir = record["subdir"].string(),
      .specs = record["depends"].strings(),
      .constrains = record["constrains"].strings(),
      .is_noarch_python = record["noarch"].string() == "python" || record["noarch"]["type"].string() == "python",
      .was_requested =
          !is_one_of(record["requested_spec"].string(), {"", "None"}) || !record["requested_specs"].items().empty()};
  if (package.name.empty()) fail(errc::malformed, "it names no package");
  // conda and pixi give milliseconds, and mamba seconds. This is the year 9999 in those.
  constexpr std::int64_t latest = 253'402'300'799;
  package.timestamp = record["timestamp"].count();
  if (package.timestamp > latest) package.timestamp /= 1000;
  package.size = record["size"].count();
  if (package.subdir.empty()) package.subdir = channel.subdir;
  for (const std::string& spec : package.specs) package.depends.push_back(name_in_spec(spec));
  for (const std::string& folder : {record["link"]["source"].string(), record["extracted_package_dir"].string()}) {
    if (path::is_absolute(folder) && !is_one_of(folder, package.cache_folders)) package.cache_folders.push_back(folder);
  }
  return package;
}

std::vector<RecordedFile> files_in_old_info(std::string_view files, std::string_view has_prefix) {
  std::vector<RecordedFile> found;
  std::unordered_set<std::string> seen;
  const auto add = [&](RecordedFile file) {
    if (!path::is_contained(file.path)) return;
    file.path = path::normalize(file.path);
    if (seen.insert(file.path).second) found.push_back(std::move(file));
  };
  for (const std::string_view line : LinesOf(has_prefix)) add(file_in_has_prefix(line));
  for (const std::string_view line : LinesOf(files)) add({.path = std::string(text::trim(line))});
  return found;
}

std::string noarch_path(std::string_view installed) {
  if (installed.starts_with("bin/")) return path::join("python-scripts", installed.substr(4));
  const std::size_t site = installed.find("/site-packages/");
  if (site == std::string_view::npos || !installed.starts_with("lib/")) return {};
  return std::string(installed.substr(site + 1));
}

std::optional<Package> package_at_url(std::string_view url) {
  const std::string_view file = path::leaf(url);
  const std::optional<Dist> dist =
      Dist::parse(file.substr(0, file.rfind(file.ends_with(".conda") ? ".conda" : ".tar.bz2")));
  if (!dist) return std::nullopt;
  const Channel channel = Channel::parse(path::parent(url));
  return Package{dist->name, dist->version, dist->build, channel.name, channel.argument, channel.subdir};
}

}  // namespace rpathfix::env
