#include "env/records/installed_record.h"

#include <utility>

#include <fmt/format.h>

#include "base/fail.h"
#include "base/path.h"
#include "env/formats/reading.h"
#include "env/records/record.h"
#include "env/records/record_parser.h"
#include "env/records/wheel.h"

namespace rpathfix::env {
namespace {

RecordStore::Content content_of(const fs::Disk& disk, const std::string& path) try {
  const fs::OrErrno<SourcePtr> json = disk.open(path);
  if (!json) fail(errc::malformed, "it cannot be opened");
  if (json.value->size() == 0) fail(errc::malformed, "it is empty");
  ParsedRecord parsed = parse_record(*json.value);
  Package package = package_in_record(parsed.fields);
  package.record = path;
  return {.package = std::move(package), .files = std::move(parsed.files)};
} catch (const Error& error) {
  rethrow_if_read_failed(error);
  return {.fault = error.what()};
}

}  // namespace

const RecordStore::Content& RecordStore::get(const fs::Disk& disk, const std::string& path) const {
  const fs::Resolved& real = disk.resolve(path);
  const fs::FileId id = real ? disk.stat(real.path).value.id : fs::FileId();
  return contents_.get(fmt::format("{} {} {}", id.device, id.inode, path), [&] { return content_of(disk, path); });
}

InstalledRecord::InstalledRecord(const fs::Disk& disk, const RecordStore& store, const std::string& prefix,
                                 std::string path)
    : disk_(disk), store_(store), prefix_(prefix), path_(std::move(path)) {}

std::string InstalledRecord::name() const {
  const std::string_view leaf = path::leaf(path_);
  return is_wheel() ? std::string(leaf.substr(0, leaf.find('-'))) : Dist::parse(leaf).value_or(Dist{}).name;
}

const RecordStore::Content& InstalledRecord::content() const {
  return *content_.get([&] { return &store_.get(disk_, path_); });
}

const Package* InstalledRecord::package() const {
  const std::optional<Package>& package = package_.get([&]() -> std::optional<Package> {
    if (!is_wheel()) return content().package;
    const std::string metadata = read_text(disk_, path_ + (is_egg() ? "/PKG-INFO" : "/METADATA"));
    return package_in_dist_info(path_, metadata, read_text(disk_, path_ + "/INSTALLER"));
  });
  return package ? &*package : nullptr;
}

const std::string& InstalledRecord::fault() const { return content().fault; }

const FileList& InstalledRecord::files() const {
  if (!is_wheel()) return content().files;
  return wheel_files_.get([&] {
    const std::string list = read_text(disk_, list_path());
    return FileList(is_egg() ? files_in_egg_list(list, path_, prefix_)
                             : files_in_wheel_record(list, path::parent(path_), prefix_));
  });
}

}  // namespace rpathfix::env
