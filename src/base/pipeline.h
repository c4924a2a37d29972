#pragma once

#include <cstddef>
#include <functional>

namespace pipewhy {

/// The part of some work that must happen in order. `bytes` is the memory that it holds until then.
struct Step {
  std::function<void()> run;
  std::size_t bytes = 0;
};

using Yield = std::function<void(Step)>;

/// Work that may run beside other tasks, and that yields steps.
using Task = std::function<void(const Yield&)>;

/// Runs the tasks that `next_task` returns, until it returns an empty one, on `threads` threads.
///
/// `next_task` is never called concurrently, and the thread that calls it runs the task, while the
/// data is still in its cache. Steps run one at a time, in the order of their tasks. Tasks that are
/// ahead wait when their steps hold too much memory. The exception thrown is the one that a single
/// thread would have met first.
void RunPipeline(int threads, const std::function<Task()>& next_task);

/// Calls `work` for every index below `count`, in no particular order.
void ParallelFor(int threads, std::size_t count, const std::function<void(std::size_t)>& work);

/// The number of cores that this process may use.
int AvailableCores();

}  // namespace pipewhy
