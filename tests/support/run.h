#pragma once

#include <string>
#include <vector>

namespace rpathfix::test {

struct Ran {
  int status = 0;  ///< The exit status, or 128 plus the signal that ended the program.
  std::string out;
  std::string err;
};

/// Runs a program found on PATH, with no shell between. Throws if it cannot be started.
Ran run(const std::vector<std::string>& words, const std::string& input = {});

/// The standard output of a program that must succeed. Throws otherwise, quoting its complaint.
std::string output_of(const std::vector<std::string>& words);

/// Whether this test runs on a Mac, or as on one. See lib/dyld/this_mac.h.
bool is_as_on_a_mac();

/// An architecture that this Mac runs. A test that uses no sysroot must make its programs for it, or give --arch.
std::string runnable_arch();

/// The words that run a program with these NAME=VALUE variables and no others, on the same Mac as this test.
std::vector<std::string> with_only(const std::vector<std::string>& variables);

/// What Apple's "otool", "install_name_tool", "lipo" or "ld" is called on this machine.
std::string cctools(const std::string& tool);

}  // namespace rpathfix::test
