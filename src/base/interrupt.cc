#include "base/interrupt.h"

#include <atomic>

#include "base/error.h"

namespace pipewhy {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};
std::atomic<int> received_signal{0};

}  // namespace

InterruptScope::InterruptScope() {
  received_signal = 0;
  struct sigaction action{};  // Without SA_RESTART, so that a blocked read returns.
  action.sa_handler = [](int signal) { received_signal = signal; };
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &previous_[i]);
    // nohup ignores SIGHUP on purpose.
    if (kSignals[i] != SIGHUP || previous_[i].sa_handler != SIG_IGN) {
      sigaction(kSignals[i], &action, nullptr);
    }
  }
}

InterruptScope::~InterruptScope() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
  received_signal = 0;
}

int InterruptScope::received() { return received_signal; }

void CheckInterrupt() {
  if (received_signal.load(std::memory_order_relaxed) != 0) {
    throw Error(Reason::kInterrupted, "interrupted");
  }
}

}  // namespace pipewhy
