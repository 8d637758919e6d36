#include "console.h"

#include <poll.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <system_error>

#include <fmt/format.h>

#include "rpathfix/error.h"
#include "rpathfix/render.h"
#include "signals.h"

namespace rpathfix::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view erase_line = "\r\x1b[K";
/// The most that Inspector::explain() takes.
constexpr std::size_t paste_mebibytes = 256;

bool takes_escapes(int stream) { return ::isatty(stream) == 1 && variable("TERM") != "dumb"; }

[[noreturn]] void fail_with_errno(const std::string& action, int error) {
  throw Error(error == ENOENT ? "not-found" : "io",
              fmt::format("cannot {}: {}", action, std::generic_category().message(error)));
}

/// Whether a call that just failed is worth repeating. A parent may have left the stream non-blocking.
bool becomes_ready(int stream, short events) {
  pollfd waiting{.fd = stream, .events = events, .revents = 0};
  return errno == EINTR || (errno == EAGAIN && ::poll(&waiting, 1, -1) > 0);
}

/// Returns the errno, or zero.
int write_all(int stream, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(stream, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (!becomes_ready(stream, POLLOUT)) {
      return errno;
    }
  }
  return 0;
}

/// Nothing at the end of the input, and once the command is interrupted.
std::optional<char> next_letter() {
  while (!Interruptible::is_interrupted()) {
    // On macOS, poll() does not work for every terminal.
    fd_set input;
    FD_ZERO(&input);
    FD_SET(STDIN_FILENO, &input);
    timeval while_to_wait{.tv_sec = 0, .tv_usec = 50'000};
    const int ready = ::select(STDIN_FILENO + 1, &input, nullptr, nullptr, &while_to_wait);
    if (ready == 0 || (ready < 0 && errno == EINTR)) continue;
    char letter = 0;
    return ::read(STDIN_FILENO, &letter, 1) == 1 ? std::optional(letter) : std::nullopt;
  }
  return std::nullopt;
}

std::string read_all(int stream, const std::string& name) {
  constexpr std::size_t most = paste_mebibytes << 20;
  std::string text;
  if (struct stat about{}; ::fstat(stream, &about) == 0 && S_ISREG(about.st_mode)) {
    text.reserve(std::min(static_cast<std::size_t>(about.st_size), most));
  }
  std::array<char, 65536> chunk{};
  for (ssize_t size = 0; (size = ::read(stream, chunk.data(), chunk.size())) != 0;) {
    if (size < 0) {
      if (!becomes_ready(stream, POLLIN)) fail_with_errno("read " + name, errno);
    } else if (text.size() + static_cast<std::size_t>(size) > most) {
      throw Error("limit", fmt::format("{} is over the limit of {} MiB; pass only the part that matters", name,
                                       paste_mebibytes));
    } else {
      text.append(chunk.data(), static_cast<std::size_t>(size));
    }
  }
  return text;
}

}  // namespace

Console::Console()
    : color_(takes_escapes(STDOUT_FILENO) && variable("NO_COLOR").empty()),
      interactive_(::isatty(STDIN_FILENO) == 1),
      prints_to_terminal_(::isatty(STDOUT_FILENO) == 1),
      may_show_progress_(takes_escapes(STDERR_FILENO)),
      next_progress_(Clock::now() + 500ms) {}

Console::~Console() { erase_progress(); }

void Console::print(std::string_view text) {
  erase_progress();
  has_printed_ = true;
  const int error = write_all(STDOUT_FILENO, text);
  if (error != 0 && error != EPIPE) fail_with_errno("write to standard output", error);
}

void Console::tell(std::string_view text) {
  erase_progress();
  write_all(STDERR_FILENO, text);
}

bool Console::confirm(std::string_view question) {
  tell(fmt::format("{} [y/N] ", question));
  std::string answer;
  std::optional<char> letter;
  while ((letter = next_letter()) && *letter != '\n') {
    const auto byte = static_cast<unsigned char>(*letter);
    if (std::isspace(byte) == 0) answer += static_cast<char>(std::tolower(byte));
  }
  if (!letter) tell("\n");
  return !Interruptible::is_interrupted() && (answer == "y" || answer == "yes");
}

void Console::show(const Progress& progress) {
  if (!may_show_progress_ || Clock::now() < next_progress_) return;
  next_progress_ = Clock::now() + 100ms;
  const std::string total = progress.total == 0 ? "" : fmt::format(" of {}", progress.total);
  write_all(STDERR_FILENO, fmt::format("{}{} {}{}", erase_line, printable(progress.stage), progress.done, total));
  progress_shown_ = true;
}

void Console::erase_progress() {
  if (progress_shown_) write_all(STDERR_FILENO, erase_line);
  progress_shown_ = false;
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  return value == nullptr ? "" : value;
}

std::string read_paste(const std::string& file) {
  if (file == "-") return read_all(STDIN_FILENO, "standard input");
  const auto close = [](std::FILE* opened) { std::fclose(opened); };
  const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(file.c_str(), "rb"), close);
  if (!stream) fail_with_errno("read " + file, errno);
  return read_all(::fileno(stream.get()), file);
}

}  // namespace rpathfix::cli
