#pragma once

#include "reporter.h"

namespace rpathfix::cli {

/// `fix`: shows a repair, asks, and applies it. With --packages, a change of packages comes first.
Status run_fix(const Arguments& arguments, const Options& options, Console& console, Reporter& reporter);

}  // namespace rpathfix::cli
