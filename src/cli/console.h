#pragma once

#include <thread>

#include "base/progress.h"
#include "cli/arguments.h"
#include "report/page.h"

namespace pipewhy {

/// What a descriptor can show. Colour is for terminals, and yields to NO_COLOR.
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
