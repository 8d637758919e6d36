#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "env/records/record.h"

namespace rpathfix::env {

std::string record_of(const Package& package, const std::vector<RecordedFile>& files) {
  boost::json::array paths;
  for (const RecordedFile& file : files) {
    paths.push_back(boost::json::object{{"_path", file.path},
                                        {"path_type", file.type == RecordedFile::Type::link ? "softlink" : "hardlink"},
                                        {"sha256", file.sha256},
                                        {"sha256_in_prefix", file.sha256_in_prefix}});
  }
  boost::json::object record = {{"name", package.name},
                                {"version", package.version},
                                {"build", package.build},
                                {"subdir", package.subdir},
                                {"channel", package.channel_argument}};
  record["timestamp"] = package.timestamp;
  if (package.is_noarch_python) record["noarch"] = "python";
  record["depends"] = boost::json::array(package.specs.begin(), package.specs.end());
  record["constrains"] = boost::json::array(package.constrains.begin(), package.constrains.end());
  record["paths_data"].emplace_object()["paths"] = std::move(paths);
  return boost::json::serialize(record);
}

}  // namespace rpathfix::env
