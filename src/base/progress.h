#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <utility>

namespace pipewhy {

/// How far the current activity has come. Workers advance it, and a display polls it.
class Progress {
 public:
  struct State {
    std::string activity;
    std::uint64_t done = 0;
    std::uint64_t total = 0;  // Zero if unknown.
  };

  void Begin(std::string activity, std::uint64_t total_bytes = 0) {
    const std::scoped_lock lock(mutex_);
    activity_ = std::move(activity);
    total_ = total_bytes;
    done_ = 0;
  }

  void Advance(std::uint64_t bytes) { done_.fetch_add(bytes, std::memory_order_relaxed); }
  /// Returns the bytes done since the last call, for passing them on to another process.
  std::uint64_t TakeDone() { return done_.exchange(0); }

  State state() const {
    const std::scoped_lock lock(mutex_);
    return {activity_, done_, total_};
  }

 private:
  mutable std::mutex mutex_;
  std::string activity_;
  std::uint64_t total_ = 0;
  std::atomic<std::uint64_t> done_ = 0;
};

}  // namespace pipewhy
