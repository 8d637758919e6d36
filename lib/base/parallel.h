#pragma once

#include <cstddef>
#include <functional>

namespace rpathfix {

/// Calls `work` for each index below `count`, on up to `jobs` threads; zero means one for each core. After an
/// exception no further index starts, and that of the lowest index is rethrown.
void parallel_for(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work);

/// Whether parallel_for() started this thread.
bool is_worker_thread();

}  // namespace rpathfix
