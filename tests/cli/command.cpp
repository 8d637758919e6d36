#include "command.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <functional>
#include <system_error>
#include <tuple>
#include <utility>

#include <boost/json/parse.hpp>

namespace rpathfix::test {
namespace {

void require(bool worked, const char* call) {
  if (!worked) throw std::system_error(errno, std::generic_category(), call);
}

pid_t start_on(int terminal, Words words) {
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  const pid_t child = ::fork();
  require(child >= 0, "fork");
  if (child > 0) return child;
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(terminal, stream);
  std::signal(SIGINT, SIG_DFL);  // A job in the background starts with it ignored.
  ::execvp(argv.front(), argv.data());
  ::_exit(127);
}

/// `watch` is given the process, the terminal's other end, and all that it has shown so far.
Ran watch_on_terminal(const Words& words, const std::string& keys,
                      const std::function<void(pid_t, int, const std::string&)>& watch) {
  const int screen = ::posix_openpt(O_RDWR | O_NOCTTY);
  require(screen >= 0 && ::grantpt(screen) == 0 && ::unlockpt(screen) == 0, "posix_openpt");
  const int terminal = ::open(::ptsname(screen), O_RDWR | O_NOCTTY);
  require(terminal >= 0, "open");
  require(::write(screen, keys.data(), keys.size()) >= 0, "write");
  const pid_t child = start_on(terminal, words);
  ::close(terminal);

  Ran ran;
  std::array<char, 4096> chunk{};
  for (ssize_t size = 0; (size = ::read(screen, chunk.data(), chunk.size())) > 0;) {
    ran.out.append(chunk.data(), static_cast<std::size_t>(size));
    watch(child, screen, ran.out);
  }
  int status = 0;
  require(::waitpid(child, &status, 0) == child, "waitpid");
  ::close(screen);
  ran.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return ran;
}

}  // namespace

Ran run_on_terminal(const Words& words, const std::string& typed) {
  // Ctrl-D follows, so that a question nobody expected cannot hang the test.
  return watch_on_terminal(words, typed + "\4", [](pid_t, int, const std::string&) {});
}

Ran run_on_terminal_until_asked(const Words& words, const std::string& typed, int signal) {
  bool is_sent = false;
  return watch_on_terminal(words, typed, [&](pid_t child, int screen, const std::string& shown) {
    auto open = -std::ranges::count(typed, '\n');
    for (std::size_t at = shown.find("[y/N]"); at != std::string::npos; at = shown.find("[y/N]", at + 1)) ++open;
    if (open <= 0 || std::exchange(is_sent, true)) return;
    ::kill(child, signal);
    std::ignore = ::write(screen, "y\n\4", 3);  // It may have gone already.
  });
}

Words WithCommand::line(const Words& words) const {
  Words all = {"env", "-u", "NO_COLOR"};
  all.insert(all.end(), variables.begin(), variables.end());
  all.insert(all.end(), {RPATHFIX_COMMAND, "--sysroot", mac.root(), "--macos", "14.0", "--env", "HOME=/Users/a"});
  all.insert(all.end(), words.begin(), words.end());
  return all;
}

boost::json::value WithCommand::json(Words words) const {
  words.insert(words.end(), {"--format", "json"});
  return boost::json::parse(rpathfix(words).out);
}

}  // namespace rpathfix::test
