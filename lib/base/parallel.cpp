#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <future>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace rpathfix {
namespace {

thread_local bool is_worker = false;

/// The disk is the bottleneck beyond this, and each thread takes address space.
constexpr unsigned most_threads = 16;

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

void parallel_drain(unsigned jobs, std::size_t count, const std::function<std::size_t()>& work) {
  // Starting a thread costs as much as a few tasks.
  constexpr std::size_t worth_a_thread = 8;
  while (count > 0 && count < worth_a_thread) count += work() - 1;
  if (count == 0) return;

  std::mutex mutex;
  std::condition_variable has_news;
  std::size_t at_work = 0;
  bool has_failed = false;
  parallel_for(most_threads, jobs, [&](std::size_t /*worker*/) {
    std::unique_lock lock(mutex);
    for (;;) {
      has_news.wait(lock, [&] { return count > 0 || at_work == 0 || has_failed; });
      if (count == 0 || has_failed) return;
      --count;
      ++at_work;
      lock.unlock();
      std::size_t added = 0;
      try {
        added = work();
      } catch (...) {
        lock.lock();
        has_failed = true;
        has_news.notify_all();
        throw;
      }
      lock.lock();
      count += added;
      if (--at_work == 0 || added > 0) has_news.notify_all();
    }
  });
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
