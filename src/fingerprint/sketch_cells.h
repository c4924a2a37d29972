#pragma once

// Where a row goes in a sketch, and what it adds there.

#include <cstdint>

#include "fingerprint/sketch.h"

namespace pipewhy {

/// The low 32 bits of each half of a row's hash. A row that is there 2^N times has lost the top N
/// bits of each sum, so only low bits may decide where it goes.
constexpr std::uint64_t SeedOf(std::uint64_t low, std::uint64_t high) {
  return (low & 0xffff'ffff) | high << 32;
}

/// Not linear, or the sum of two rows would pass for a row that belongs in their cell.
constexpr std::uint64_t Scatter(std::uint64_t seed) {
  const Hash128 product = Hash128{seed} * 0x9e37'79b9'7f4a'7c15;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

/// Halving the width halves the place within a part, so a sketch folds into any smaller one.
constexpr std::size_t PlaceOf(std::uint64_t scattered, std::size_t part, std::size_t width) {
  return part * width + ((scattered >> 16 * part & 0xffff) * width >> 16);
}

constexpr std::uint64_t TallyOf(std::uint64_t scattered) { return scattered << 32 | 1; }

constexpr void AddTo(Sketch::Cell& sum, const Sketch::Cell& cell, std::uint64_t factor) {
  sum.low += cell.low * factor;
  sum.high += cell.high * factor;
  sum.key += cell.key * factor;
  sum.tally += cell.tally * factor;
}

}  // namespace pipewhy
