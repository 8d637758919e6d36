#include "env/records/match_spec.h"

#include <algorithm>
#include <vector>

#include <fnmatch.h>

#include "base/limits.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "env/records/conda_version.h"
#include "env/settings/channel.h"

namespace rpathfix::env {
namespace {

constexpr std::string_view operator_signs = "=<>!~";
constexpr std::string_view expression_signs = "=<>!~,|()";

bool fits_pattern(const std::string& pattern, std::string_view text) {
  return ::fnmatch(pattern.c_str(), std::string(text).c_str(), 0) == 0;
}

/// Tests one version against an expression such as ">=1,<2|3.*", where a comma binds tighter than a bar.
class VersionTest {
 public:
  VersionTest(std::string_view expression, std::string_view text, const CondaVersion& version)
      : rest_(expression), text_(text), version_(version) {}

  /// Nothing if the expression is malformed.
  std::optional<bool> run() && {
    const bool result = any_of(0);
    return is_malformed_ || !rest_.empty() ? std::nullopt : std::optional(result);
  }

 private:
  bool skip(char sign) {
    const bool is_next = rest_.starts_with(sign);
    if (is_next) rest_.remove_prefix(1);
    return is_next;
  }

  bool any_of(std::size_t depth) {
    bool result = all_of(depth);
    while (skip('|')) result = all_of(depth) || result;
    return result;
  }

  bool all_of(std::size_t depth) {
    bool result = one(depth);
    while (skip(',')) result = one(depth) && result;
    return result;
  }

  bool one(std::size_t depth) {
    if (depth < limits::nesting_depth && skip('(')) {
      const bool result = any_of(depth + 1);
      is_malformed_ |= !skip(')');
      return result;
    }
    const std::string_view term = rest_.substr(0, rest_.find_first_of(",|()"));
    rest_.remove_prefix(term.size());
    const std::optional<bool> result = passes(term);
    is_malformed_ |= !result;
    return result.value_or(false);
  }

  std::optional<bool> passes(std::string_view term) const {
    const std::string_view sign = term.substr(0, term.find_first_not_of(operator_signs));
    std::string_view bound = term.substr(sign.size());
    if (sign.empty() && term == "*") return true;
    if (sign.empty() && text::contains(term.substr(0, term.find_last_not_of('*') + 1), "*")) {
      return fits_pattern(std::string(term), text_);
    }
    const bool is_series = bound.ends_with(sign.empty() ? "*" : ".*");
    if (is_series) bound = bound.substr(0, bound.find_last_not_of(".*") + 1);
    const std::optional<CondaVersion> other = CondaVersion::parse(bound);
    if (!other) return std::nullopt;

    if (sign == "=" || (sign.empty() && is_series)) return version_.starts_with(*other);
    if (sign == "!=") return is_series ? !version_.starts_with(*other) : version_ != *other;
    if (sign == "~=" && !is_series) {
      const std::optional<CondaVersion> series = CondaVersion::parse(bound.substr(0, bound.rfind('.')));
      return series && version_ >= *other && version_.starts_with(*series);
    }
    return compares(sign, *other);
  }

  std::optional<bool> compares(std::string_view sign, const CondaVersion& other) const {
    if (sign.empty() || sign == "==") return version_ == other;
    if (sign == "<") return version_ < other;
    if (sign == "<=") return version_ <= other;
    if (sign == ">") return version_ > other;
    return sign == ">=" ? std::optional(version_ >= other) : std::nullopt;
  }

  std::string_view rest_;
  std::string_view text_;
  const CondaVersion& version_;
  bool is_malformed_ = false;
};

/// Spaces beside an operator do not part the version from the build.
std::string without_inner_spaces(std::string_view text) {
  std::string joined;
  for (const std::string_view word : words_of(text)) {
    const bool continues = joined.empty() || text::contains("=<>!~,|(", joined.substr(joined.size() - 1)) ||
                           text::contains(",|)", word.substr(0, 1));
    joined.append(continues ? "" : " ").append(word);
  }
  return joined;
}

/// `rest` is what follows the name.
void read_version_and_build(std::string_view rest, MatchSpec& spec) {
  spec.version = without_inner_spaces(rest);
  for (std::size_t i = 1; i < spec.version.size(); ++i) {
    const bool follows_operator = text::contains("=<>!~,|(", spec.version.substr(i - 1, 1));
    if (spec.version[i] != ' ' && (spec.version[i] != '=' || follows_operator)) continue;
    spec.build = spec.version.substr(i + 1);
    spec.version.resize(i);
  }
  // "=1.2" alone is any 1.2, and with a build it is exactly 1.2.
  const bool is_plain = spec.version.starts_with('=') && spec.version.find_first_of("=,|", 1) == std::string::npos;
  if (is_plain) spec.version = spec.version.substr(1) + (spec.build.empty() && !spec.version.ends_with('*') ? "*" : "");
  if (spec.version.starts_with("==") && spec.build.empty()) spec.version.erase(0, 2);
}

/// Such as `version=">=1,<2", build=h0_0`. False for any other key.
bool read_brackets(std::string_view keys, MatchSpec& spec) {
  while (!(keys = text::trim(keys)).empty()) {
    const std::string_view key = text::trim(keys.substr(0, keys.find('=')));
    keys = text::trim(keys.substr(std::min(keys.find('='), keys.size() - 1) + 1));
    const bool is_quoted = keys.starts_with('"') || keys.starts_with('\'');
    const std::size_t end = keys.find(',', is_quoted ? keys.find(keys.front(), 1) : 0);
    if (key != "version" && key != "build") return false;
    (key == "version" ? spec.version : spec.build) = without_inner_spaces(unquote(keys.substr(0, end)));
    keys = end == std::string_view::npos ? "" : keys.substr(end + 1);
  }
  return true;
}

/// The versions that an expression names, and one just above each. If two ranges overlap, one of these is in both.
std::vector<std::string> versions_at_bounds(std::string expression) {
  std::ranges::replace_if(
      expression, [](char c) { return c != '!' && text::contains(expression_signs, {&c, 1}); }, ' ');
  std::vector<std::string> versions = {"0"};
  for (std::string_view word : words_of(expression)) {
    word = word.substr(0, std::min(word.find('*'), word.size()));
    word = word.substr(0, word.find_last_not_of('.') + 1);
    if (CondaVersion::parse(word)) versions.insert(versions.end(), {std::string(word), std::string(word) + ".0.0.0.1"});
  }
  return versions;
}

/// Compares two terms of a range, in the forms that conda-build writes: ">=1.2" and "<2.0a0".
bool is_as_tight(std::string_view own, std::string_view wanted) {
  const auto bound_after = [](std::string_view sign, std::string_view term) {
    const bool is_plain = term.starts_with(sign) && !text::contains(term, "*");
    return is_plain ? CondaVersion::parse(term.substr(sign.size())) : std::nullopt;
  };
  const auto is_no_lower = [&](std::string_view sign, std::string_view first, std::string_view second) {
    const std::optional<CondaVersion> high = bound_after(sign, first);
    const std::optional<CondaVersion> low = bound_after(sign, second);
    return high && low && *high >= *low;
  };
  return own == wanted || is_no_lower(">=", own, wanted) || is_no_lower("<", wanted, own);
}

}  // namespace

std::optional<MatchSpec> MatchSpec::parse(std::string_view text) {
  if (text.size() > limits::spec_bytes) return std::nullopt;
  text = text::trim(text.substr(0, text.find('#')));
  std::string_view keys;
  if (const std::size_t open = text.find('['); open != std::string_view::npos && text.ends_with(']')) {
    keys = text.substr(open + 1, text.size() - open - 2);
    text = text.substr(0, open);
  }
  MatchSpec spec;
  if (const std::size_t colons = text.rfind("::"); colons != std::string_view::npos) {
    const Channel channel = Channel::parse(text.substr(0, colons));
    spec.channel = channel.name == "*" ? "" : channel.name;
    spec.subdir = channel.subdir;
    text.remove_prefix(colons + 2);
  }
  const std::string_view name = text.substr(0, text.find_first_of(" =<>!~"));
  spec.name = text::lower(name);
  read_version_and_build(text.substr(name.size()), spec);

  const bool is_name = !name.empty() && name.front() != '-' &&
                       spec.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.+-") == std::string::npos;
  if (!is_name || !read_brackets(keys, spec) || spec.build.find_first_of(" ^[") != std::string::npos)
    return std::nullopt;
  if (!spec.version.empty() && !VersionTest(spec.version, "0", *CondaVersion::parse("0")).run()) return std::nullopt;
  return spec;
}

bool MatchSpec::admits_version(std::string_view candidate) const {
  const std::optional<CondaVersion> parsed = CondaVersion::parse(candidate);
  return version.empty() || !parsed || VersionTest(version, candidate, *parsed).run().value_or(true);
}

bool MatchSpec::matches(const Package& package) const {
  return package.name == name && admits_version(package.version) &&
         (build.empty() || package.build.empty() || fits_pattern(build, package.build)) &&
         (channel.empty() || package.channel.empty() || is_same_channel(channel, package.channel)) &&
         (subdir.empty() || package.subdir.empty() || subdir == package.subdir);
}

bool MatchSpec::overlaps(const MatchSpec& other) const {
  const auto excludes_build = [](const std::string& pattern, const std::string& exact) {
    return !pattern.empty() && !exact.empty() && !text::contains(exact, "*") && !fits_pattern(pattern, exact);
  };
  if (excludes_build(build, other.build) || excludes_build(other.build, build)) return false;
  return std::ranges::any_of(versions_at_bounds(version + " " + other.version), [&](const std::string& candidate) {
    return admits_version(candidate) && other.admits_version(candidate);
  });
}

bool MatchSpec::implies(const MatchSpec& other) const {
  const auto covers = [](const std::string& own, const std::string& wanted) { return wanted.empty() || own == wanted; };
  if (name != other.name || !covers(build, other.build) || !covers(channel, other.channel) ||
      !covers(subdir, other.subdir) || (version + other.version).find_first_of("|(") != std::string::npos)
    return false;
  const std::vector<std::string_view> own_terms = text::split(version, ',');
  return std::ranges::all_of(text::split(other.version, ','), [&](std::string_view wanted) {
    return wanted.empty() ||
           std::ranges::any_of(own_terms, [&](std::string_view own) { return is_as_tight(own, wanted); });
  });
}

std::string exact_spec(const Package& package) {
  // A name comes from a record, and must not be taken for an option.
  std::string spec = package.name.substr(std::min(package.name.find_first_not_of('-'), package.name.size()));
  if (package.version.empty()) return spec;
  if (package.build.empty()) return spec + "==" + package.version;
  return spec + "=" + package.version + "=" + package.build;
}

}  // namespace rpathfix::env
