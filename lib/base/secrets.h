#pragma once

#include <string>
#include <string_view>

namespace rpathfix {

/// The text with "***" for each secret in it: a URL's user and password, its token and its query, and the value of an
/// option such as --token or of a variable such as API_KEY. All else is kept byte for byte.
std::string hide_secrets(std::string_view text);

}  // namespace rpathfix
