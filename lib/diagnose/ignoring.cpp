#include "diagnose/ignoring.h"

#include <algorithm>

#include <fnmatch.h>

#include "base/path.h"
#include "diagnose/rule.h"

namespace rpathfix::diagnose {
namespace {

bool glob_matches(const std::string& glob, const std::string& prefix, const std::string& file) {
  const std::vector forms = {file, std::string(path::below(file, prefix).value_or(file)),
                             path::shortened(file, prefix)};
  return !file.empty() && std::ranges::any_of(forms, [&](const std::string& form) {
    return ::fnmatch(glob.c_str(), form.c_str(), 0) == 0;
  });
}

}  // namespace

bool is_ignored(const scan::Machine& machine, const Rule& rule) { return is_ignored(machine, rule, "", {}); }

bool is_ignored(const scan::Machine& machine, const Rule& rule, const std::string& prefix,
                const std::vector<std::string>& files) {
  return std::ranges::any_of(machine.setup().ignored, [&](const scan::Ignored& ignored) {
    const auto matches = [&](const std::string& file) { return glob_matches(ignored.glob, prefix, file); };
    return ignored.rule == rule.name && (ignored.glob.empty() || std::ranges::any_of(files, matches));
  });
}

bool is_ignored(const scan::Machine& machine, const std::string& prefix, const Finding& finding) {
  return is_ignored(machine, *finding.rule, prefix, {finding.path(), finding.evidence.requester});
}

}  // namespace rpathfix::diagnose
