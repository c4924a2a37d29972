#include "model/digest.h"

#include <fmt/core.h>

#include <numeric>

namespace pipewhy {
namespace {

// The modulus is a prime: modulo 2^128, a Thue-Morse sequence would collide with its complement.
constexpr Hash128 kPrime = (Hash128{1} << 127) - 1;
constexpr Hash128 kBase = Hash128{0x243f6a8885a308d3} << 64 | 0x13198a2e03707344;

Hash128 Reduce(Hash128 value) {
  value = (value & kPrime) + (value >> 127);
  return value >= kPrime ? value - kPrime : value;
}

/// Both factors must be reduced.
Hash128 Multiply(Hash128 a, Hash128 b) {
  const auto low = [](Hash128 value) -> Hash128 { return static_cast<std::uint64_t>(value); };
  const Hash128 lows = low(a) * low(b);
  const Hash128 middle = low(a) * (b >> 64) + (a >> 64) * low(b) + (lows >> 64);
  const Hash128 top = (a >> 64) * (b >> 64) + (middle >> 64);
  const Hash128 bottom = middle << 64 | low(lows);
  return Reduce((bottom & kPrime) + (top << 1 | bottom >> 127));  // As 2^127 is 1.
}

Hash128 BaseToThe(std::uint64_t exponent) {
  Hash128 power = 1;
  for (Hash128 square = kBase; exponent != 0; exponent >>= 1) {
    if ((exponent & 1) != 0) power = Multiply(power, square);
    square = Multiply(square, square);
  }
  return power;
}

}  // namespace

[[gnu::flatten]] void Digest::AddRows(std::span<const Hash128> hashes) {
  rows += hashes.size();
  sum = std::accumulate(hashes.begin(), hashes.end(), sum);
  // Two halves side by side, because each step must wait for the one before it.
  const auto step = [](Hash128 before, Hash128 row) {
    return Reduce(Multiply(before, kBase) + Reduce(row));
  };
  const std::size_t half = hashes.size() / 2;
  Hash128 first = ordered;
  Hash128 second = 0;
  for (std::size_t i = 0; i < half; ++i) {
    first = step(first, hashes[i]);
    second = step(second, hashes[half + i]);
  }
  ordered = Reduce(Multiply(first, BaseToThe(half)) + second);
  if (hashes.size() % 2 != 0) ordered = step(ordered, hashes.back());
}

void Digest::Append(const Digest& later) {
  rows += later.rows;
  sum += later.sum;
  ordered = Reduce(Multiply(ordered, BaseToThe(later.rows)) + later.ordered);
  for (const auto& [name, digest] : later.columns) {
    ColumnDigest& column = columns[name];
    column.values += digest.values;
    column.keyed += digest.keyed;
  }
}

ColumnDigest Digest::OfColumn(const std::string& name) const {
  const auto found = columns.find(name);
  return found == columns.end() ? ColumnDigest{} : found->second;
}

std::string Digest::Fingerprint() const { return fmt::format("{:016x}{}", rows, ToHex(sum)); }

}  // namespace pipewhy
