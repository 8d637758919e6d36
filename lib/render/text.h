#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "render/style.h"
#include "rpathfix/render.h"

/// What the texts of a report and of a plan share.
namespace rpathfix::render {

/// A paragraph, escaped, indented and broken between words. A `command in backquotes` is never broken.
std::string wrapped(std::string_view paragraph, std::string_view indent);

/// "macOS 15.4", or for one that is later than any known, "macOS 41.0, by the rules of macOS 27.0".
std::string macos_in_words(const std::string& macos);

/// For a reader who has never met one.
inline constexpr std::string_view rpath_in_words =
    "An rpath is a folder that a file tells macOS to search for each library named @rpath/NAME. @loader_path is the "
    "folder of that file.";

/// "To go back:" and the commands; "" if there are none.
std::string way_back_text(const std::vector<std::vector<std::string>>& steps, const Style& style);

/// "2 problems, 1 warning, 1 safe repair".
std::string tally_of(const std::vector<Finding>& findings);

}  // namespace rpathfix::render
