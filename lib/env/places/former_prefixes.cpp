// Only pixi records the prefix that it installed for. For the others it shows in the text files that had it written
// in. Those vote, since a package that was installed after the move carries the new prefix.
#include "env/places/former_prefixes.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"

namespace rpathfix::env {
namespace {

/// The start of a file, which may be a large program.
std::string head_of(const fs::Disk& disk, const std::string& path) {
  constexpr std::uint64_t length = 2048;
  const fs::OrErrno<SourcePtr> file = disk.open(path);
  return file ? file.value->read(0, std::min(length, file.value->size())) : std::string();
}

std::string_view prefix_in_pkg_config(std::string_view content) {
  for (const std::string_view line : LinesOf(content)) {
    if (line.starts_with("prefix=")) return unquote(line.substr(7));
  }
  return {};
}

std::string_view prefix_in_shebang(std::string_view content) {
  // A prefix that is long or has a space in it is started through the shell.
  constexpr std::string_view relay = "#!/bin/sh\n'''exec' ";
  if (content.starts_with(relay)) {
    content.remove_prefix(relay.size() + (content.substr(relay.size()).starts_with('"') ? 1 : 0));
    const std::size_t end = content.substr(0, content.find('\n')).find("/bin/python");
    return end == std::string_view::npos ? "" : content.substr(0, end);
  }
  const std::string_view line = content.substr(0, content.find('\n'));
  const std::size_t bin = line.rfind("/bin/python");
  return line.starts_with("#!") && bin != std::string_view::npos ? text::trim(line.substr(2, bin - 2)) : "";
}

std::string prefix_in_first_command(const History& history) {
  if (history.revisions().empty()) return {};
  const std::vector<std::string_view> words = words_of(history.revisions().front().command);
  for (const std::string_view option : {"--relocate-prefix", "--prefix", "-p"}) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (words[i] == option && i + 1 < words.size()) return std::string(words[i + 1]);
      if (words[i].starts_with(std::string(option) + "=")) return std::string(words[i].substr(option.size() + 1));
    }
  }
  return {};
}

/// Sloppy packages name these too, and no environment was ever there.
bool could_be_a_prefix(std::string_view folder) {
  return path::is_absolute(folder) && !is_one_of(folder, {"/", "/usr", "/usr/local", "/opt/local", "/opt/homebrew"}) &&
         !text::contains(folder, " /") && !text::contains(folder, "$");
}

}  // namespace

std::vector<std::string> find_former_prefixes(const fs::Disk& disk, const std::string& prefix, const History& history) {
  std::map<std::string, std::size_t> votes;
  for (const std::string& file : paths_in(disk, path::join(prefix, "lib/pkgconfig"), ".pc")) {
    ++votes[path::normalize(prefix_in_pkg_config(head_of(disk, file)))];
  }
  for (const std::string& file : paths_in(disk, path::join(prefix, "bin"))) {
    if (disk.link_target(file).empty()) ++votes[path::normalize(prefix_in_shebang(head_of(disk, file)))];
  }
  std::vector<std::pair<std::string, std::size_t>> ranking(votes.begin(), votes.end());
  std::ranges::stable_sort(ranking, [](const auto& a, const auto& b) { return a.second > b.second; });

  const auto is_here = [&](const std::string& folder) { return disk.same_folder(folder, prefix); };
  std::size_t votes_for_here = 0;
  for (const auto& [folder, count] : ranking) votes_for_here += is_here(folder) ? count : 0;

  std::vector<std::string> former;
  const auto add = [&](std::string_view written) {
    constexpr std::size_t most = 8;
    std::string folder = path::normalize(written);
    if (former.size() < most && could_be_a_prefix(folder) && !is_here(folder) && !is_one_of(folder, former)) {
      former.push_back(std::move(folder));
    }
  };
  add(path::parent(text::trim(read_text(disk, path::join(prefix, "conda-meta/pixi_env_prefix")))));
  for (const auto& [folder, count] : ranking) {
    if (count * 5 >= votes_for_here) add(folder);  // A stray file or two still name the machine that built them.
  }
  // The history does not quote, so a prefix with a space in it comes out cut short.
  const std::string created = prefix_in_first_command(history);
  if ((votes_for_here == 0 || !former.empty()) && !prefix.starts_with(created + " ")) add(created);
  return former;
}

std::map<std::string, std::vector<std::string>> scripts_without_python(const fs::Disk& disk,
                                                                       const std::string& prefix) {
  std::map<std::string, std::vector<std::string>> scripts;
  const std::string bin = path::join(prefix, "bin");
  for (const fs::Entry& entry : disk.list(bin)) {
    if (entry.type != fs::FileType::regular) continue;
    std::string file = path::join(bin, entry.name);
    const std::string named = path::normalize(prefix_in_shebang(head_of(disk, file)));
    if (could_be_a_prefix(named) && !disk.resolve(named + "/bin")) scripts[named].push_back(std::move(file));
  }
  return scripts;
}

}  // namespace rpathfix::env
