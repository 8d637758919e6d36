// Only pixi records the prefix that it installed for. For the others it shows in the text files that had it written
// in: .pc files and the first lines of scripts. Those vote, since a package that was installed after the move carries
// the new prefix. Not every other prefix is a former one. A sloppy package names the machine that built it, and a
// user's script may name another environment on purpose. So the records are asked who wrote each file that names
// another.
#include "env/places/former_prefixes.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "base/path.h"
#include "base/source_search.h"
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

/// From a script that is run by python, or by another program that the environment has.
std::string_view prefix_in_shebang(const fs::Disk& disk, const std::string& prefix, std::string_view content) {
  // A prefix that is long or has a space in it is started through the shell.
  constexpr std::string_view relay = "#!/bin/sh\n'''exec' ";
  std::size_t start = content.starts_with(relay) ? relay.size() : 2;
  if (!content.starts_with("#!")) return {};
  if (content.substr(start).starts_with('"')) ++start;
  const std::string_view line = content.substr(start, content.find('\n', start) - start);
  const std::size_t bin = line.rfind("/bin/");
  if (bin == std::string_view::npos) return {};
  const std::string_view program = line.substr(bin, line.find_first_of(" \"\r", bin) - bin);
  const bool is_ours = program.starts_with("/bin/python") || disk.resolve_parent(prefix + std::string(program));
  return is_ours ? text::trim(line.substr(0, bin)) : "";
}

/// A venv may have no script but this one. It sets VIRTUAL_ENV, in one of several ways.
std::string_view prefix_in_activate(std::string_view content) {
  constexpr std::string_view name = "VIRTUAL_ENV=";
  for (const std::string_view line : LinesOf(content)) {
    const std::size_t start = line.find(name);
    const std::string_view value = start == std::string_view::npos ? "" : unquote(line.substr(start + name.size()));
    if (path::is_absolute(value)) return value;
  }
  return {};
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

/// The files that name one prefix.
struct Votes {
  std::vector<std::string> files;
  bool has_script = false;
  bool are_listed = false;  ///< In `unmoved_list`.
};

std::map<std::string, Votes> votes_in(const fs::Disk& disk, const std::string& prefix) {
  std::map<std::string, Votes> votes;
  for (std::string& file : paths_in(disk, path::join(prefix, "lib/pkgconfig"), ".pc"))
    votes[path::normalize(prefix_in_pkg_config(head_of(disk, file)))].files.push_back(std::move(file));
  for (std::string& file : paths_in(disk, path::join(prefix, "bin"))) {
    if (!disk.resolve_parent(file).is_file()) continue;
    const std::string head = head_of(disk, file);
    Votes& one = votes[path::normalize(path::leaf(file) == "activate" ? prefix_in_activate(head)
                                                                      : prefix_in_shebang(disk, prefix, head))];
    one.files.push_back(std::move(file));
    one.has_script = true;
  }
  const std::string unmoved = read_text(disk, path::join(prefix, unmoved_list));
  for (const std::string_view line : LinesOf(unmoved)) {
    const std::vector<std::string_view> fields = text::split(line, '\t');
    if (fields.size() != 2 || !path::is_absolute(fields[0]) || !path::is_contained(fields[1])) continue;
    const fs::OrErrno<SourcePtr> content = disk.open(path::join(prefix, fields[1]));
    if (!content || offsets_of(*content.value, fields[0]).empty()) continue;
    Votes& one = votes[path::normalize(fields[0])];
    one.files.push_back(path::join(prefix, fields[1]));
    one.are_listed = true;
  }
  return votes;
}

/// Whether a conda client wrote the prefix into one of the files.
bool were_written_by_client(const Environment& environment, const Votes& votes) {
  return std::ranges::any_of(votes.files, [&](const std::string& file) {
    return std::ranges::any_of(environment.packages().owners(file), [](const Owner& owner) {
      return is_conda_package(owner.package) && owner.file.had_prefix_written_in();
    });
  });
}

/// In a small environment, a sloppy file may be the only one that votes.
bool was_installed_here(const Environment& environment) {
  for (const Package* package : environment.packages().all()) {
    for (const ListedFile file : environment.packages().files(*package)) {
      if (file.sha256_in_prefix.empty() || !file.copy().had_prefix_written_in()) continue;
      const fs::OrErrno<SourcePtr> content = environment.disk().open(path::join(environment.prefix(), file.path));
      if (content) return !offsets_of(*content.value, environment.prefix() + "/").empty();
    }
  }
  return false;
}

/// For votes of which the records do not tell that.
bool are_credible(const Environment& environment, const std::string& folder, const Votes& votes,
                  std::size_t votes_for_here) {
  const bool is_gone = !environment.disk().resolve(folder + "/bin");
  if (votes.files.size() * 5 < votes_for_here) return false;
  if (is_gone && (votes.has_script || votes_for_here == 0)) return true;
  const auto is_installed = [&](const std::string& file) { return environment.packages().owner(file) != nullptr; };
  if (const std::optional<Venv>& venv = environment.venv()) return folder != venv->base_prefix;
  return votes_for_here == 0 && std::ranges::any_of(votes.files, is_installed);
}

}  // namespace

FormerPrefixes find_former_prefixes(const Environment& environment) {
  const fs::Disk& disk = environment.disk();
  const std::string& prefix = environment.prefix();
  const auto is_here = [&](const std::string& folder) { return disk.same_folder(folder, prefix); };
  std::vector<std::pair<std::string, Votes>> ranking;
  std::size_t votes_for_here = 0;
  for (auto& [folder, votes] : votes_in(disk, prefix)) {
    if (is_here(folder)) {
      votes_for_here += votes.files.size();
    } else if (could_be_a_prefix(folder)) {
      ranking.emplace_back(folder, std::move(votes));
    }
  }
  if (votes_for_here == 0 && !ranking.empty() && was_installed_here(environment)) votes_for_here = 1;
  std::ranges::stable_sort(ranking, std::greater(), [](const auto& one) { return one.second.files.size(); });

  FormerPrefixes former;
  const auto add = [&](std::string_view written) {
    constexpr std::size_t most = 8;
    std::string folder = path::normalize(written);
    if (former.folders.size() < most && could_be_a_prefix(folder) && !is_here(folder) &&
        !is_one_of(folder, former.folders))
      former.folders.push_back(std::move(folder));
  };
  add(path::parent(text::trim(read_text(disk, path::join(prefix, "conda-meta/pixi_env_prefix")))));
  for (const auto& [folder, votes] : ranking) {
    const bool is_recorded = were_written_by_client(environment, votes);
    former.are_recorded |= is_recorded;
    if (is_recorded || votes.are_listed || are_credible(environment, folder, votes, votes_for_here)) add(folder);
  }
  if (votes_for_here > 0 && former.folders.empty()) return former;
  // The history does not quote, so a prefix with a space in it comes out cut short.
  const std::string created = prefix_in_first_command(environment.history());
  const auto is_cut_from = [&](const std::string& whole) { return whole.starts_with(created + " "); };
  if (!is_cut_from(prefix) && std::ranges::none_of(former.folders, is_cut_from)) add(created);
  return former;
}

}  // namespace rpathfix::env
