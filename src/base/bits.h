#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace pipewhy {

/// The first bit from `at` on that is set. There must be one, and a word to spare after it.
inline std::size_t NextSetBit(const std::uint64_t* bits, std::size_t at) {
  // From the bit's own byte, so that 56 bits take one load wherever they start.
  for (;; at += 56) {
    std::uint64_t ahead = 0;
    std::memcpy(&ahead, reinterpret_cast<const char*>(bits) + at / 8, sizeof ahead);
    ahead >>= at % 8;
    if (ahead != 0) [[likely]]
      return at + __builtin_ctzll(ahead);
  }
}

}  // namespace pipewhy
