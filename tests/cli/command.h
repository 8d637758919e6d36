#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <boost/json/value.hpp>

#include "support/run.h"
#include "support/small_mac.h"

namespace rpathfix::test {

using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

/// Runs a program with a terminal as all three streams, and `typed` as what the user types. All that the terminal
/// showed is in `out`.
Ran run_on_terminal(const Words& words, const std::string& typed = {});

/// The same, but it is sent a signal at the first question that `typed` leaves open, and then told yes.
Ran run_on_terminal_until_asked(const Words& words, const std::string& typed, int signal);

/// Runs the real command against a small Mac.
class WithCommand : public testing::Test {
 protected:
  /// The command with the options that choose this Mac first, and with `variables` set.
  Words line(const Words& words) const;
  Ran rpathfix(const Words& words, const std::string& input = {}) const { return run(line(words), input); }
  Ran on_terminal(const Words& words, const std::string& typed = {}) const {
    return run_on_terminal(line(words), typed);
  }
  /// What it prints with --format json. The parser refuses bytes that are not UTF-8.
  boost::json::value json(Words words) const;

  SmallMac mac;
  const std::string& base = SmallMac::prefix;
  Words variables = {"TERM=xterm"};
};

}  // namespace rpathfix::test
