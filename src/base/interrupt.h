#pragma once

#include <array>
#include <csignal>

namespace pipewhy {

/// While one exists, SIGINT, SIGTERM and SIGHUP make long work throw, so that destructors clean up.
class InterruptScope {
 public:
  InterruptScope();
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

  /// The signal that arrived, or 0.
  static int received();

 private:
  std::array<struct sigaction, 3> previous_{};
};

/// Throws INTERRUPTED if a signal has arrived. Every long loop calls it.
void CheckInterrupt();

}  // namespace pipewhy
