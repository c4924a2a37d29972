#pragma once

#include <string_view>
#include <thread>

#include "base/progress.h"
#include "cli/arguments.h"
#include "report/page.h"

namespace pipewhy {

/// Unless NO_COLOR or TERM speaks against it.
bool ColorIsWelcome();

/// What a descriptor can show. Left to `auto`, colour is for terminals.
Terminal TerminalOf(int descriptor, ColorChoice color);

/// Shows progress on standard error, if that is a terminal and the work takes more than a moment.
class ProgressLine {
 public:
  ProgressLine();

  Progress* progress() { return &progress_; }
  /// Erases the line and shows no more.
  void Stop() { drawer_ = {}; }

 private:
  void Draw(const std::stop_token& stop);

  Progress progress_;
  std::jthread drawer_;
};

}  // namespace pipewhy
