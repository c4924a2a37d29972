#include "diff/background.h"

namespace pipewhy {

bool IsSampled(std::uint64_t position, std::uint64_t wanted, std::uint64_t among) {
  constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
  std::uint64_t mixed = (position + 1) * kOdd;
  mixed = (mixed ^ mixed >> 32) * kOdd;
  mixed = (mixed ^ mixed >> 29) * kOdd;
  return __uint128_t{mixed} * among >> 64 < wanted;
}

RowSet ScatteredRows(std::uint64_t rows, std::uint64_t wanted) {
  RowSet sample(rows);
  for (std::uint64_t row = 0; row < rows; ++row) {
    if (IsSampled(row, wanted, rows)) sample.Insert(row);
  }
  return sample;
}

}  // namespace pipewhy
