#pragma once

#include <string_view>

#include "base/source.h"
#include "env/formats/json.h"
#include "env/records/file_list.h"

namespace rpathfix::env {

/// A record in conda-meta, or a package's info/paths.json.
struct ParsedRecord {
  Json fields;  ///< All but the lists of files.
  FileList files;
};

/// Throws `malformed`, as Json::parse() does, or `limit`.
ParsedRecord parse_record(const Source& json);
ParsedRecord parse_record(std::string_view json);

}  // namespace rpathfix::env
