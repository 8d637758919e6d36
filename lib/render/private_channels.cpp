// A server may put its token anywhere in a channel's path, where nothing marks it. So a text that is to be published
// keeps only the paths that everybody knows. The first pass finds channels by their place: in a URL, after -c, before
// the :: of a spec, and in mamba's cache. The second takes out the same names wherever else they stand.
#include "render/private_channels.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/path.h"
#include "base/text.h"

namespace rpathfix::render {
namespace {

constexpr std::size_t not_found = std::string_view::npos;

constexpr auto public_channels = std::to_array<std::string_view>(
    {"conda-forge", "bioconda", "defaults", "pkgs/main", "pkgs/r", "pkgs/free", "main", "r", "anaconda", "pypi",
     "apple", "intel", "nvidia", "pytorch", "pytorch-nightly", "robostack", "robostack-staging"});

/// A word without the quotes and punctuation round it.
std::string_view core_of(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of("'\"`([<"), word.size()));
  return word.substr(0, word.find_last_not_of("'\"`)]>,.:") + 1);
}

/// `part` is a view into `word`.
std::string with_part_replaced(std::string_view word, std::string_view part, std::string_view replacement) {
  return std::string(word).replace(static_cast<std::size_t>(part.data() - word.data()), part.size(), replacement);
}

/// The path of the channel that a word spells, as a view into it; or "".
std::string_view channel_path_in(std::string_view word, bool follows_option) {
  constexpr std::string_view option = "--channel=";
  std::string_view core = core_of(word);
  const bool is_given = follows_option || core.starts_with(option);
  if (core.starts_with(option)) core.remove_prefix(option.size());
  const std::size_t colons = core.rfind("::");
  const std::string_view channel = core.substr(0, colons);
  const auto after_slash = [&](std::size_t from) {
    const std::size_t slash = channel.find('/', from);
    return slash == not_found ? std::string_view() : channel.substr(slash + 1);
  };
  if (const std::size_t scheme = channel.find("://"); scheme != not_found) return after_slash(scheme + 3);
  if (const std::size_t scheme = std::min(channel.find("/https/"), channel.find("/http/")); scheme != not_found) {
    const std::string_view rest = after_slash(channel.find('/', scheme + 1) + 1);
    return rest.substr(0, std::min(rest.find("/osx-"), rest.find("/noarch")));
  }
  return is_given || (colons != not_found && text::contains(channel, "/")) ? channel : "";
}

std::string public_part_of(std::string_view channel_path) {
  for (const std::string_view known : public_channels) {
    if (channel_path == known) return std::string(known);
    const std::string_view rest = path::below(channel_path, known).value_or("");
    if (!rest.empty()) return path::join(known, rest == "osx-64" || rest == "osx-arm64" ? rest : "***");
  }
  return "***";
}

}  // namespace

std::string without_private_channels(std::string_view text, const std::vector<std::string>& versions) {
  std::set<std::string, std::less<>> names;
  bool follows_option = false;
  const std::string placed = text::replace_words(text, [&](std::string_view word, std::string_view previous) {
    const std::string_view channel = channel_path_in(word, follows_option);
    follows_option = (word == "-c" && previous != "sh") || word == "--channel";
    if (channel.empty()) return std::string(word);
    names.emplace(channel);
    return with_part_replaced(word, channel, public_part_of(channel));
  });

  for (const std::string& line : versions) {
    const std::vector<std::string_view> words = text::split(line, ' ');
    if (words.size() > 3 && !text::contains(words.back(), "://")) names.emplace(words.back());
  }
  // A channel that is named after its package gives nothing more away.
  for (const std::string& line : versions) names.erase(line.substr(0, line.find(' ')));
  return text::replace_words(placed, [&](std::string_view word, std::string_view /*previous*/) {
    const std::string_view name = core_of(word.substr(0, word.find("::")));
    return names.contains(name) ? with_part_replaced(word, name, public_part_of(name)) : std::string(word);
  });
}

}  // namespace rpathfix::render
