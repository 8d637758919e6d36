#pragma once

#include <string>
#include <string_view>

/// File names as a Mac's default disk compares them: APFS ignores letter case in every alphabet, and whether an accent
/// is composed with its letter. In a name that is not UTF-8, only ASCII letters are folded.
namespace rpathfix::text {

/// Equal for two spellings of one name or path. Its length may differ from the name's.
std::string folded(std::string_view name);

/// Orders two names as their folded() forms. Negative, zero or positive.
int compare_folded(std::string_view a, std::string_view b);

inline bool equal_folded(std::string_view a, std::string_view b) { return compare_folded(a, b) == 0; }

}  // namespace rpathfix::text
