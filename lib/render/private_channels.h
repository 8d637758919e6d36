#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rpathfix::render {

/// The text with "***" for the path of each channel that is not a known public one. `versions` are those of its
/// findings, as Finding::versions() gives them.
std::string without_private_channels(std::string_view text, const std::vector<std::string>& versions);

}  // namespace rpathfix::render
