#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/path.h"
#include "env/records/path_index.h"
#include "env/records/record.h"
#include "env/records/wheel.h"

namespace {

void require_contained(const std::vector<rpathfix::env::RecordedFile>& files) {
  using namespace rpathfix;
  for (const env::RecordedFile& file : files) {
    if (!path::is_contained(file.path) || path::normalize(file.path) != file.path) std::abort();
  }
}

}  // namespace

/// No list of files, conda's or pip's, leads out of the prefix, and skimming a record misses none of its paths.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rpathfix;
  const std::string text(data, data + size);
  require_contained(env::files_in_wheel_record(text, "/env/lib/site-packages", "/env"));
  require_contained(env::files_in_egg_list(text, "/env/lib/site-packages/a.egg-info", "/env"));
  require_contained(env::files_in_old_info(text, text));
  if (env::package_in_dist_info("/env/a-1.dist-info", text, text).name.empty()) std::abort();

  const env::Json record = env::Json::parse_or_null(text);
  if (!record["name"].string().empty()) env::package_in_record(record);
  const std::vector<env::RecordedFile> files = env::files_in_record(record);
  require_contained(files);

  env::PathIndex index;
  if (!index.add_json(0, text)) return 0;
  index.finish();
  for (const env::RecordedFile& file : files) {
    if (index.lists_with(file.path).empty() || index.lists_with(path::leaf(file.path)).empty()) std::abort();
  }
  return 0;
}
