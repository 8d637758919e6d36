// The program gets a process group of its own, so that it hears of a signal once, from us, whoever sent it. It is
// always told with SIGINT, since that alone has every client roll back. A second one would break off the rollback.
#include "process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <optional>
#include <system_error>
#include <thread>

#include <fmt/format.h>

#include "rpathfix/error.h"
#include "signals.h"

// macOS has no header that declares it.
extern "C" char**
    environ;  // NOLINT(readability-redundant-declaration,cppcoreguidelines-avoid-non-const-global-variables)

namespace rpathfix::cli {
namespace {

[[noreturn]] void cannot(const std::string& action, int error) {
  throw Error("io", fmt::format("cannot {}: {}", action, std::generic_category().message(error)));
}

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

pid_t start(Launch& launch) {
  std::vector<char*> argv;
  argv.reserve(launch.words.size() + 1);
  for (std::string& word : launch.words) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, launch.output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, launch.errors, STDERR_FILENO);
  // Only a copy under another number is sure to stay open.
  if (launch.lock >= 0) posix_spawn_file_actions_adddup2(&files, launch.lock, launch.lock + 1);

  // With the first two held back, a question on the terminal fails, where it would stop the program for good.
  const sigset_t held = set_of({SIGTTIN, SIGTTOU});
  const sigset_t heeded = set_of({SIGINT, SIGPIPE, SIGXFSZ});
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &held);
  posix_spawnattr_setsigdefault(&attributes, &heeded);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  pid_t child = 0;
  const int error = ::posix_spawn(&child, argv.front(), &files, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) cannot("start " + launch.words.front(), error);
  return child;
}

std::string failure_in(int status) {
  if (WIFSIGNALED(status)) return fmt::format("was ended by signal {}", WTERMSIG(status));
  return WEXITSTATUS(status) == 0 ? "" : fmt::format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace

Capture::Capture() : file_(std::tmpfile(), [](std::FILE* file) { std::fclose(file); }) {
  if (!file_) cannot("make a temporary file", errno);
}

int Capture::descriptor() const { return ::fileno(file_.get()); }

std::string Capture::take() {
  std::string text;
  std::array<char, 65536> chunk{};
  for (ssize_t size = 0; (size = ::pread(descriptor(), chunk.data(), chunk.size(), taken_)) > 0; taken_ += size) {
    text.append(chunk.data(), static_cast<std::size_t>(size));
  }
  return text;
}

std::string run_to_end(Launch launch) {
  using Clock = std::chrono::steady_clock;
  const pid_t child = start(launch);
  std::optional<Clock::time_point> deadline;
  std::optional<std::string> failure;
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    int status = 0;
    if (const pid_t ended = failure ? 0 : ::waitpid(child, &status, WNOHANG); ended != 0) {
      failure = ended == child ? failure_in(status) : "ended";
    }
    if (launch.meanwhile) launch.meanwhile();
    if (Interruptible::is_interrupted() && !deadline) {
      ::kill(-child, SIGINT);
      deadline = Clock::now() + launch.patience;
    }
    // A script may end before the client that it started has rolled back, but what is left may also be deaf.
    if (deadline && failure) deadline = std::min(*deadline, Clock::now() + std::chrono::seconds(3));
    const bool is_overdue = deadline && (Clock::now() > *deadline || Interruptible::is_insisted_on());
    if (is_overdue) ::kill(-child, SIGKILL);
    if (failure && (!deadline || is_overdue || ::kill(-child, 0) != 0)) return *failure;
  }
}

}  // namespace rpathfix::cli
