#pragma once

#include <cstddef>
#include <functional>

namespace ck {

/// How many threads the machine runs at once.
std::size_t worker_count();

/// Calls `task(worker, index)` for each index below `count`, starting them in order, on all cores. Tasks with the same
/// `worker`, a number below `worker_count()`, never overlap. After an exception no more start, and it is rethrown.
/// The caller works too and never picks up other work while it waits, so a query cannot get stuck behind a load.
void parallel_for(std::size_t count, const std::function<void(std::size_t worker, std::size_t index)>& task);
/// The same with at most `width` workers. Above `worker_count()` they are threads of their own, for tasks that wait.
void parallel_for(std::size_t count, std::size_t width,
                  const std::function<void(std::size_t worker, std::size_t index)>& task);

}  // namespace ck
