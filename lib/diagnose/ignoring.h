#pragma once

#include <string>
#include <vector>

#include "diagnose/finding.h"

/// The user's wish to leave out a rule, everywhere or for some files.
namespace rpathfix::diagnose {

/// Whether the rule is left out for every file.
bool is_ignored(const scan::Machine& machine, const Rule& rule);

/// Whether it is left out for one of these files. A glob is matched with the whole path, and with its part after
/// `prefix` or site-packages.
bool is_ignored(const scan::Machine& machine, const Rule& rule, const std::string& prefix,
                const std::vector<std::string>& files);

/// For the file at fault, or the one that asks.
bool is_ignored(const scan::Machine& machine, const std::string& prefix, const Finding& finding);

}  // namespace rpathfix::diagnose
