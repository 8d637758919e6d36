#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace rpathfix {
namespace {

thread_local bool is_worker = false;

}  // namespace

bool is_worker_thread() { return is_worker; }

void parallel_for(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  std::size_t failed_at = count;

  const auto run = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (index < failed_at) {
          failed_at = index;
          failure = std::current_exception();
        }
      }
    }
  };

  // The disk is the bottleneck beyond this, and each thread takes address space.
  constexpr unsigned most_threads = 16;
  const unsigned wanted = std::min(jobs == 0 ? std::thread::hardware_concurrency() : jobs, most_threads);
  std::vector<std::thread> threads;
  threads.reserve(wanted);
  for (std::size_t i = 1; i < std::min<std::size_t>(wanted, count); ++i) {
    try {
      threads.emplace_back([&] {
        is_worker = true;
        run();
      });
    } catch (const std::system_error&) {
      break;  // Fewer threads give the same answer.
    }
  }
  run();
  for (std::thread& thread : threads) thread.join();
  if (failure) std::rethrow_exception(failure);
}

void parallel_pair(unsigned jobs, const std::function<void()>& here, const std::function<void()>& elsewhere) {
  const std::thread::id caller = std::this_thread::get_id();
  // With both policies, it is deferred when no thread can be started.
  std::future<void> other =
      std::async(jobs == 1 ? std::launch::deferred : std::launch::async | std::launch::deferred, [&] {
        if (std::this_thread::get_id() != caller) is_worker = true;
        elsewhere();
      });
  here();
  other.get();
}

}  // namespace rpathfix
