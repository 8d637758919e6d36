#include "support/run.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <system_error>

#include <fmt/ranges.h>

#include "support/scratch.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS declares it in no header

namespace rpathfix::test {
namespace {

/// The streams are files, so no pipe can fill up and block the child.
pid_t spawn(std::vector<std::string> words, const Scratch& streams) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, streams.at("/in").c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams.at("/out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams.at("/err").c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words.at(0).c_str(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + words.front());
  return child;
}

int wait_for(pid_t child) {
  int status = 0;
  while (::waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "waitpid");
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

const char* described_mac() {
  return std::getenv("RPATHFIX_THIS_MAC");  // NOLINT(concurrency-mt-unsafe): nothing sets variables
}

bool is_on_path(const std::string& program) {
  const char* path = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  std::istringstream folders(path == nullptr ? "" : path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (::access((std::filesystem::path(folder) / program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

}  // namespace

Ran run(const std::vector<std::string>& words, const std::string& input) {
  const Scratch streams;
  streams.write("/in", input);
  const int status = wait_for(spawn(words, streams));
  return {.status = status, .out = streams.read("/out"), .err = streams.read("/err")};
}

std::string output_of(const std::vector<std::string>& words) {
  Ran ran = run(words);
  if (ran.status != 0) {
    throw std::runtime_error(fmt::format("{} exited with {}:\n{}", fmt::join(words, " "), ran.status, ran.err));
  }
  return std::move(ran.out);
}

bool is_as_on_a_mac() {
#ifdef __APPLE__
  return true;
#else
  return described_mac() != nullptr;
#endif
}

std::string runnable_arch() {
#if defined(__APPLE__) && defined(__x86_64__)
  return "x86_64";
#else
  const char* mac = described_mac();
  return mac != nullptr && std::string_view(mac).starts_with("intel:") ? "x86_64" : "arm64";
#endif
}

std::vector<std::string> with_only(const std::vector<std::string>& variables) {
  std::vector<std::string> words = {"env", "-i"};
  if (const char* mac = described_mac()) words.push_back(std::string("RPATHFIX_THIS_MAC=") + mac);
  words.insert(words.end(), variables.begin(), variables.end());
  return words;
}

std::string cctools(const std::string& tool) {
  const std::string cross = "arm64-apple-darwin20.0.0-" + tool;
  return is_on_path(cross) ? cross : tool;
}

}  // namespace rpathfix::test
