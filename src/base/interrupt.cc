#include "base/interrupt.h"

#include <atomic>
#include <utility>

#include "base/error.h"
#include "base/interrupt_hook.h"

namespace pipewhy {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};
std::atomic<int> received_signal{0};
thread_local InterruptHook* current_hook = nullptr;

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

InterruptHook::InterruptHook(std::function<bool()> should_stop, std::chrono::milliseconds period)
    : should_stop_(std::move(should_stop)),
      period_(period),
      due_(std::chrono::steady_clock::now() + period),
      outer_(std::exchange(current_hook, this)) {}

InterruptHook::~InterruptHook() { current_hook = outer_; }

bool InterruptHook::Stopped() {
  const auto now = std::chrono::steady_clock::now();
  if (stopped_ || now < due_) return stopped_;
  due_ = now + period_;
  return stopped_ = should_stop_();
}

void CheckInterrupt() {
  if (received_signal.load(std::memory_order_relaxed) != 0 ||
      (current_hook != nullptr && current_hook->Stopped())) {
    throw Error(Reason::kInterrupted, "interrupted");
  }
}

}  // namespace pipewhy
