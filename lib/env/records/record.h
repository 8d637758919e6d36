#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "env/formats/json.h"
#include "env/records/package.h"

/// conda's descriptions of a package: a record in conda-meta, and the info folder of an extracted package.
namespace rpathfix::env {

/// From a record, or from info/index.json or info/repodata_record.json. Throws `malformed` if it names no package.
Package package_in_record(const Json& record);

/// The conda package that the URL of an archive names, as far as that tells it.
std::optional<Package> package_at_url(std::string_view url);

/// From info/files and info/has_prefix, which is all that a package from before 2017 has. Paths that would lead out
/// of the prefix are left out.
std::vector<RecordedFile> files_in_old_info(std::string_view files, std::string_view has_prefix);

/// Where an installed path lies in a `noarch: python` package: "site-packages/six.py" for
/// "lib/python3.9/site-packages/six.py". It is "" for a path that installing does not move.
std::string noarch_path(std::string_view installed);

/// A record that parse_record() reads back.
std::string record_of(const Package& package, const std::vector<RecordedFile>& files);

}  // namespace rpathfix::env
