// A block of conda-meta/history is a date, some comments, and the difference from the block before:
//
//     ==> 2021-10-31 19:10:00 <==
//     # cmd: /Users/a/miniforge3/bin/conda install cffi
//     -conda-forge/osx-arm64::libffi-3.3-h0_0
//     +conda-forge/osx-arm64::libffi-3.4.2-h0_0
//
// But conda logs --force-reinstall as a block with no packages, and later reads that as an empty environment. Its next
// block then adds everything that is installed and removes nothing, so it must be compared with the running state.
#include "env/records/history.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/path.h"
#include "base/secrets.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "env/records/package.h"
#include "env/settings/channel.h"

namespace rpathfix::env {
namespace {

struct Build {
  std::string version;
  std::string build;
  std::string channel;
  std::string channel_argument;

  /// Early conda did not write the channel.
  bool same_as(const Build& other) const {
    return version == other.version && build == other.build &&
           (channel == other.channel || channel.empty() || other.channel.empty());
  }
};

using Builds = std::map<std::string, Build>;

struct Block {
  Revision revision;
  Builds removed;
  Builds added;
  bool lists_everything = false;  ///< Early conda wrote the first block without signs.
};

/// The client that a program's path names, or "".
std::string_view client_in(std::string_view program) {
  const std::string_view leaf = path::leaf(program);
  const std::string_view name = leaf == "__main__.py" ? path::leaf(path::parent(program)) : leaf;
  if (is_one_of(name, {"conda", "mamba", "micromamba"})) return name;
  if (is_one_of(name, {"conda.exe", "_conda", "conda-script.py"})) return "conda";
  return is_one_of(name, {"conda-env", "conda_env"}) ? "conda env" : "";
}

std::string command_to_show(std::string_view line) {
  const std::vector<std::string_view> words = words_of(line);
  if (words.empty()) return {};
  // The words are not quoted, so the program's path may be several of them.
  const auto ends_path = [](std::string_view word) { return text::contains(word, "/") && !client_in(word).empty(); };
  const auto options = std::ranges::find_if(words, [](std::string_view word) { return word.starts_with('-'); });
  auto program = std::find_if(words.begin(), options, ends_path);
  if (program == options || !path::is_absolute(words.front())) program = words.begin();

  const std::string_view client = client_in(*program);
  const std::string_view arguments = line.substr(program->data() + program->size() - line.data());
  return hide_secrets(std::string(client.empty() ? path::leaf(*program) : client).append(arguments));
}

void read_package_line(std::string_view line, Block& block) {
  const char sign = line.front();
  if (sign == '+' || sign == '-') line.remove_prefix(1);
  Channel channel;
  if (const std::size_t colons = line.rfind("::"); colons != std::string_view::npos) {
    channel = Channel::parse(line.substr(0, colons));
    line.remove_prefix(colons + 2);
  }
  std::optional<Dist> dist = Dist::parse(line);
  if (!dist || line.find_first_of(" /:") != std::string_view::npos) return;
  (sign == '-' ? block.removed : block.added)[dist->name] = {dist->version, dist->build, channel.name,
                                                             channel.argument};
  if (sign != '+' && sign != '-') block.lists_everything = true;
}

/// The packages of a list such as ['numpy', "libffi[version='<3.4']"]. Each spec is between quotes of either kind.
std::vector<std::string> names_in_list(std::string_view list) {
  std::vector<std::string> names;
  for (std::size_t open = list.find_first_of("'\""); open != std::string_view::npos; open = list.find_first_of("'\"")) {
    const std::size_t close = std::min(list.find(list[open], open + 1), list.size() - 1);
    if (close > open + 1) names.push_back(name_in_spec(list.substr(open + 1, close - open - 1)));
    list.remove_prefix(close + 1);
  }
  return names;
}

void read_block_line(std::string_view line, Block& block, std::set<std::string>& requested) {
  if (!line.starts_with('#')) {
    read_package_line(line, block);
    return;
  }
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return;
  const std::string_view key = text::trim(line.substr(1, colon - 1));
  if (key == "cmd") block.revision.command = command_to_show(text::trim(line.substr(colon + 1)));
  if (!key.ends_with(" specs") || key.starts_with("neutered")) return;
  for (std::string& name : names_in_list(line.substr(colon + 1))) {
    if (key.starts_with("remove") || key.starts_with("uninstall")) {
      requested.erase(name);
    } else {
      requested.insert(std::move(name));
    }
  }
}

/// Turns blocks into revisions, keeping track of what is installed.
class Replay {
 public:
  Revision apply(Block block) {
    const bool snapshot = block.lists_everything || (after_empty_block_ && repeats_the_state(block));
    after_empty_block_ = block.added.empty() && block.removed.empty();
    if (snapshot) block.removed = std::exchange(installed_, {});

    std::map<std::string, std::pair<Build, Build>> before_and_after;
    for (const auto& [name, build] : block.removed) {
      before_and_after[name].first = build;
      installed_.erase(name);
    }
    for (const auto& [name, build] : block.added) {
      auto& [before, after] = before_and_after[name];
      if (!block.removed.contains(name)) before = installed_[name];
      after = installed_[name] = build;
    }
    for (const auto& [name, builds] : before_and_after) {
      const auto& [before, after] = builds;
      if (before.same_as(after)) continue;
      block.revision.changes.push_back({name, before.version, before.build, before.channel, after.version, after.build,
                                        after.channel, before.channel_argument, after.channel_argument});
    }
    return std::move(block.revision);
  }

 private:
  bool repeats_the_state(const Block& block) const {
    const auto is_installed = [&](const auto& entry) { return installed_.contains(entry.first); };
    return block.removed.empty() && std::ranges::any_of(block.added, is_installed);
  }

  Builds installed_;
  bool after_empty_block_ = false;
};

}  // namespace

History::History(std::string_view text) {
  Replay replay;
  std::optional<Block> block;
  for (std::string_view line : LinesOf(text)) {
    line = text::trim(line);
    if (line.starts_with("==>") && line.ends_with("<==")) {
      if (block) revisions_.push_back(replay.apply(std::move(*block)));
      const std::string_view when = text::trim(line.substr(3, line.size() - 6));
      block = Block{.revision = {.date = std::string(when.substr(0, when.find(' ')))}};
    } else if (block && !line.empty()) {
      read_block_line(line, *block, requested_);
    }
  }
  if (block) revisions_.push_back(replay.apply(std::move(*block)));
}

std::vector<Event> History::events_of(std::string_view package) const {
  std::vector<Event> events;
  for (std::size_t i = revisions_.size(); i-- > 0;) {
    const std::vector<PackageChange>& changes = revisions_[i].changes;
    const auto change = std::ranges::lower_bound(changes, package, std::less<>(), &PackageChange::name);
    if (change != changes.end() && change->name == package) events.push_back({&revisions_[i], &*change});
  }
  return events;
}

}  // namespace rpathfix::env
