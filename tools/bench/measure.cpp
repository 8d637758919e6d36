// usage: measure PROGRAM [ARGUMENTS]
// Runs it with its output thrown away, and prints its exit status, seconds, CPU seconds, peak memory and bytes read
// (0 off Linux).
// A child's peak memory starts at its parent's, so the parent has to be something this small, and not Python.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>

namespace {

double now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

double seconds_in(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

/// By this process and the children that it has waited for.
long bytes_read() {
  long count = 0;
  if (std::FILE* io = std::fopen("/proc/self/io", "r")) {
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel wrote it
    if (std::fscanf(io, "rchar: %ld", &count) != 1) count = 0;
    std::fclose(io);
  }
  return count;
}

#ifdef __APPLE__
constexpr long maxrss_unit = 1;
#else
constexpr long maxrss_unit = 1024;
#endif

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const long read_before = bytes_read();
  const double start = now();
  const pid_t child = fork();
  if (child == 0) {
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    execvp(argv[1], argv + 1);
    std::perror(argv[1]);
    _exit(127);
  }
  int status = 0;
  rusage usage{};
  if (child < 0 || wait4(child, &status, 0, &usage) < 0) return 2;
  const double seconds = now() - start;
  std::printf("%d %f %f %ld %ld\n", WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), seconds,
              seconds_in(usage.ru_utime) + seconds_in(usage.ru_stime), usage.ru_maxrss * maxrss_unit,
              bytes_read() - read_before);
}
