#pragma once

#include <cstdint>

namespace pipewhy {

/// See docs/commands.md.
enum ExitStatus : std::uint8_t {
  kDone = 0,
  kDifference = 1,
  kMistake = 2,
  kMissing = 3,
  kUnknown = 4
};

}  // namespace pipewhy
