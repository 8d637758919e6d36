#include "package/archive.h"

#include <algorithm>
#include <map>

#include "base/fail.h"
#include "base/limits.h"
#include "env/records/record.h"
#include "env/records/record_parser.h"
#include "package/archive_reader.h"

namespace rpathfix::package {
namespace {

std::optional<ArchiveInfo> info_in_tar(ReadNext read) {
  ArchiveReader tar(std::move(read));
  std::map<std::string, std::string> texts = {{"info/index.json", ""}, {"info/paths.json", ""}, {"info/files", ""}};
  const auto has = [&](const char* name) { return !texts[name].empty(); };
  while (!(has("info/index.json") && has("info/paths.json"))) {
    const std::optional<ArchiveReader::Member> member = tar.next();
    if (!member ||
        member->size > limits::archive_info_bytes - std::min<std::uint64_t>(tar.progress(), limits::archive_info_bytes))
      break;
    // Builders put the info folder first.
    if (!member->name.starts_with("info") && has("info/index.json")) break;
    const auto text = texts.find(member->name);
    if (text == texts.end()) continue;
    text->second.resize(member->size);
    text->second.resize(tar.read(text->second));
  }
  if (!has("info/index.json")) return std::nullopt;
  return ArchiveInfo{env::package_in_record(env::Json::parse(texts["info/index.json"])),
                     has("info/paths.json") ? env::parse_record(texts["info/paths.json"]).files.copy()
                                            : env::files_in_old_info(texts["info/files"], "")};
}

/// A .conda is a zip of two tars, of which one holds the info folder alone.
std::optional<ArchiveInfo> info_in_zip(const Source& content) {
  ArchiveReader zip(content);
  while (const std::optional<ArchiveReader::Member> member = zip.next()) {
    if (member->name.starts_with("info-")) return info_in_tar([&](std::span<char> into) { return zip.read(into); });
  }
  return std::nullopt;
}

}  // namespace

std::string_view archive_stem(std::string_view name) {
  const std::optional<ArchiveFormat> format = format_in_name(name);
  if (!format || format == ArchiveFormat::wheel) return {};
  return name.substr(0, name.size() - extension_of(*format).size());
}

std::optional<ArchiveInfo> read_archive_info(const Source& content, ArchiveFormat format) {
  try {
    return format == ArchiveFormat::conda ? info_in_zip(content) : info_in_tar(ArchiveReader::reader_of(content));
  } catch (const Error& error) {
    rethrow_if_read_failed(error);
    return std::nullopt;
  }
}

}  // namespace rpathfix::package
