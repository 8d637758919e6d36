#include "client_catalog.h"

#include <algorithm>
#include <regex>
#include <utility>

#include <fmt/format.h>
#include <boost/filesystem/operations.hpp>

#include "console.h"
#include "rpathfix/rpathfix.h"
#include "signals.h"

namespace rpathfix::cli {
namespace {

constexpr std::uint64_t megabyte = 1'000'000;
constexpr std::uint64_t large_download = 200 * megabyte;

std::string on_one_line(const std::string& complaint) {
  static const std::regex spaces("\\s+");
  const std::string line = std::regex_replace(complaint, spaces, " ");
  return line.empty() ? line : ":" + line.substr(0, line.find_last_not_of(" .") + 1);
}

}  // namespace

ScratchFolder::ScratchFolder() {
  boost::system::error_code error;
  path_ = std::string(variable("TMPDIR").empty() ? "/tmp" : variable("TMPDIR"));
  path_ /= boost::filesystem::unique_path("rpathfix-%%%%-%%%%-%%%%");
  if (!boost::filesystem::create_directory(path_, error))
    throw Error("io", "no temporary folder can be made for the downloads: " + error.message());
}

ScratchFolder::~ScratchFolder() {
  boost::system::error_code ignored;
  boost::filesystem::remove_all(path_, ignored);
}

Catalog ClientCatalog::for_prefix(const std::string& prefix, const ScratchFolder& scratch, Say say) {
  say_ = std::move(say);
  Catalog catalog{.scratch = scratch.path()};
  catalog.list = [this, prefix](const BuildQuery& query) { return list(query, prefix); };
  catalog.fetch = [this, prefix](const Build& build, const Commands& commands) {
    fetch(build, commands, prefix);
    return std::string();
  };
  catalog.max_downloads = arguments_.max_downloads.value_or(catalog.max_downloads);
  if (arguments_.max_megabytes) catalog.max_bytes = *arguments_.max_megabytes * megabyte;
  catalog.max_downloads -= std::min(catalog.max_downloads, downloads_);
  catalog.max_bytes -= std::min(catalog.max_bytes, bytes_);
  return catalog;
}

void ClientCatalog::ask_any(const Commands& commands, const std::string& prefix,
                            const std::function<bool(const ClientResult&)>& is_answer) {
  std::string why = "no command is known for that";
  bool has_run = false;
  for (const std::vector<std::string>& command : commands) {
    try {
      const Client client(command, prefix);
      const ClientResult result = client.ask({}, -1);
      stop_if_interrupted();
      if (is_answer(result)) return;
      why = fmt::format("{} {}{}", client.name(), result.failure.empty() ? "gave no listing" : result.failure,
                        on_one_line(result.complaint));
      has_run = true;
    } catch (const Error& error) {
      stop_if_interrupted();
      if (!has_run) why = error.what();
    }
  }
  throw Error("io", why);
}

std::vector<Build> ClientCatalog::list(const BuildQuery& query, const std::string& prefix) {
  if (const auto known = listings_.find(query.commands); known != listings_.end()) return known->second;
  say_(fmt::format("    listing the {} of {}\n", query.is_wheel ? "wheels" : "builds", printable(query.name)));
  std::vector<Build> builds;
  ask_any(query.commands, prefix, [&](const ClientResult& result) {
    try {
      builds = builds_in(result.output);
      return true;
    } catch (const Error&) {
      return false;
    }
  });
  return listings_[query.commands] = std::move(builds);
}

void ClientCatalog::fetch(const Build& build, const Commands& commands, const std::string& prefix) {
  const std::string title =
      printable(fmt::format("{} {}{}{}", build.name, build.version, build.build.empty() ? "" : " " + build.build,
                            build.size < megabyte ? "" : fmt::format(" ({} MB)", build.size / megabyte)));
  if (build.size > large_download && !arguments_.yes &&
      !(console_.interactive() && console_.confirm(fmt::format("Download {} to try it?", title))))
    throw Error("refused", "it is large, and you have not agreed to download it");
  say_(fmt::format("    trying {}\n", title));
  ++downloads_;
  bytes_ += build.size;
  ask_any(commands, prefix, [](const ClientResult& result) { return result.failure.empty(); });
}

}  // namespace rpathfix::cli
