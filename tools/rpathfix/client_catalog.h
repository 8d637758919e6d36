#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <boost/filesystem/path.hpp>

#include "arguments.h"
#include "client.h"
#include "rpathfix/search.h"

namespace rpathfix::cli {

/// A new temporary folder, which is removed with all that is in it. Throws "io" if none can be made.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::string path() const { return path_.string(); }

 private:
  boost::filesystem::path path_;
};

/// Has the user's own client and pip list and download builds for a search. It asks for each listing once.
class ClientCatalog {
 public:
  using Say = std::function<void(const std::string&)>;

  /// Both must outlive this.
  ClientCatalog(const Arguments& arguments, Console& console) : arguments_(arguments), console_(console) {}

  /// For one environment. It has what is left of the budget, and is valid until the next call. `say` gets its progress.
  Catalog for_prefix(const std::string& prefix, const ScratchFolder& scratch, Say say);

 private:
  using Commands = std::vector<std::vector<std::string>>;

  std::vector<Build> list(const BuildQuery& query, const std::string& prefix);
  void fetch(const Build& build, const Commands& commands, const std::string& prefix);
  /// Runs each in turn, until `is_answer` takes what one has printed. Throws with the last one's complaint.
  static void ask_any(const Commands& commands, const std::string& prefix,
                      const std::function<bool(const ClientResult&)>& is_answer);

  const Arguments& arguments_;
  Console& console_;
  Say say_;
  std::map<Commands, std::vector<Build>> listings_;
  std::size_t downloads_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace rpathfix::cli
