#pragma once

#include <cstddef>
#include <functional>

namespace rpathfix {

/// Calls `work` for each index below `count`, on up to `jobs` threads; zero means one for each core. After an
/// exception no further index starts, and that of the lowest index is rethrown.
void parallel_for(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work);

/// For tasks that bring more tasks, of which there are `count` at first. `work` takes one from the caller's own queue,
/// and returns how many it has added there. If it throws, the rest are left, and one such exception comes out.
void parallel_drain(unsigned jobs, std::size_t count, const std::function<std::size_t()>& work);

/// Calls `here` on this thread, and meanwhile `elsewhere` on another if `jobs` allows one. If both throw, the exception
/// is that of `here`.
void parallel_pair(unsigned jobs, const std::function<void()>& here, const std::function<void()>& elsewhere);

/// Whether one of these started this thread.
bool is_worker_thread();

}  // namespace rpathfix
