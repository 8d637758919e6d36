#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "base/path.h"
#include "env/records/path_index.h"
#include "env/records/record.h"
#include "env/records/record_parser.h"
#include "env/records/wheel.h"
#include "rpathfix/error.h"

namespace {

void require_contained(const std::vector<rpathfix::env::RecordedFile>& files) {
  using namespace rpathfix;
  for (const env::RecordedFile& file : files) {
    if (!path::is_contained(file.path) || path::normalize(file.path) != file.path) std::abort();
  }
}

}  // namespace

/// No list of files, conda's or pip's, leads out of the prefix, and the two parsers of JSON agree.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rpathfix;
  const std::string text(data, data + size);
  require_contained(env::files_in_wheel_record(text, "/env/lib/site-packages", "/env"));
  require_contained(env::files_in_egg_list(text, "/env/lib/site-packages/a.egg-info", "/env"));
  require_contained(env::files_in_old_info(text, text));
  if (env::package_in_dist_info("/env/a-1.dist-info", text, text).name.empty()) std::abort();

  std::optional<env::ParsedRecord> record;
  try {
    record = env::parse_record(text);
  } catch (const Error&) {
    if (env::Json::parse_or_null(text).is_object()) std::abort();
    return 0;
  }
  if (record->fields["name"].string() != env::Json::parse(text)["name"].string()) std::abort();
  if (!record->fields["name"].string().empty()) env::package_in_record(record->fields);
  require_contained(record->files.copy());

  env::PathIndex index;
  index.add(0, record->files);
  index.finish();
  for (const env::ListedFile file : record->files) {
    if (index.lists_with(file.path).empty() || !record->files.find(file.path)) std::abort();
  }
  return 0;
}
