#pragma once

#include <string>
#include <string_view>
#include <vector>

/// A name from a disk or a paste may hold any byte. These keep it text wherever it is shown. All that
/// is shown passes through one of the first two, so they also hide secrets.
namespace rpathfix::escape {

/// For a terminal: control characters, direction overrides and bytes that are not UTF-8 become \xNN.
std::string for_terminal(std::string_view text);

/// For JSON: bytes that are not UTF-8 become U+FFFD.
std::string for_json(std::string_view text);

bool is_utf8(std::string_view text);

/// With U+FFFD for each byte that is not UTF-8. It hides no secrets.
std::string as_utf8(std::string_view text);

/// One word for bash or zsh. A word with a control character is written as $'...', so that the command
/// can be shown and copied as it is.
std::string for_shell(std::string_view word);

/// The words of a command, each quoted as needed.
std::string command(const std::vector<std::string>& words);

}  // namespace rpathfix::escape
