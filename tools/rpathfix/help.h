#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "usage.h"

namespace rpathfix::cli {

std::string general_help();
std::string command_help(const Synopsis& synopsis);

/// The name that a slip of the fingers could have turned into `typed`, or "".
std::string nearest_of(std::span<const std::string> names, std::string_view typed);

/// A sentence for someone whose word was meant as a command, naming the one that it most resembles.
std::string not_a_command(std::string_view word);

}  // namespace rpathfix::cli
