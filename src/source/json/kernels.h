#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace pipewhy::json {

/// Where runs of digits and of plain string contents end in a text: one bit a byte.
class Stops {
 public:
  /// `text` is followed by 64 readable bytes. The instruction set is chosen at run time.
  explicit Stops(std::string_view text);

  /// The first offset from `at` on that holds no digit, and the first that holds a quote, a
  /// backslash or a control character. The end of the text is both.
  std::size_t AfterDigits(std::size_t at) const { return Next(non_digits_, at); }
  std::size_t AfterPlainText(std::size_t at) const { return Next(specials_, at); }

 private:
  static std::size_t Next(const std::vector<std::uint64_t>& bits, std::size_t at) {
    for (;; at += 56) {
      std::uint64_t ahead = 0;
      std::memcpy(&ahead, reinterpret_cast<const char*>(bits.data()) + at / 8, sizeof ahead);
      ahead >>= at % 8;
      if (ahead != 0) [[likely]]
        return at + __builtin_ctzll(ahead);
    }
  }

  std::vector<std::uint64_t> non_digits_;
  std::vector<std::uint64_t> specials_;
};

}  // namespace pipewhy::json
