#pragma once

#include <chrono>
#include <functional>

namespace pipewhy {

/// For a host, such as Python, whose signals are its own. While a hook exists, CheckInterrupt on
/// the thread that made it asks `should_stop`, once in each `period` at most. Other work goes on.
class InterruptHook {
 public:
  InterruptHook(std::function<bool()> should_stop, std::chrono::milliseconds period);
  ~InterruptHook();
  InterruptHook(const InterruptHook&) = delete;
  InterruptHook& operator=(const InterruptHook&) = delete;

  /// Once it is true, it stays so.
  bool Stopped();

 private:
  std::function<bool()> should_stop_;
  std::chrono::milliseconds period_;
  std::chrono::steady_clock::time_point due_;
  InterruptHook* outer_;
  bool stopped_ = false;
};

}  // namespace pipewhy
