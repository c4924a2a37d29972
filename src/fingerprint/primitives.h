#pragma once

// The few functions that every backend builds its hashes from.

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>
#include <string_view>

#include "base/hash128.h"
#include "fingerprint/backend.h"
#include "fingerprint/canonical.h"

namespace pipewhy {

/// A key's cells are hashed under this seed too. Keys are all compared with one another, so among
/// a billion of them 64 bits would collide.
inline constexpr std::uint64_t kSecondSeed = 0xa409'3822'299f'31d0;

[[gnu::noinline, gnu::flatten]] inline CellHash HashLong(const void* bytes, std::size_t size,
                                                         std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

/// The tag enters by XOR. Added, it would drop out of a column's sum when two cells trade types. As
/// the seed it would not do either: on short input, a small change of input can undo one of seed.
[[gnu::always_inline]] inline CellHash HashTagged(Tag tag, const void* payload, std::size_t size,
                                                  std::uint64_t seed) {
  constexpr std::uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
  // Only the short cases are inlined, so that a loop around them keeps its values in registers.
  const CellHash hash =
      size <= 32 ? XXH3_64bits_withSeed(payload, size, seed) : HashLong(payload, size, seed);
  return hash ^ kGoldenRatio * static_cast<unsigned>(tag);
}

inline CellHash HashScalar(const Scalar& scalar, std::uint64_t seed) {
  if (scalar.tag == Tag::kAbsent) return 0;
  return HashTagged(scalar.tag, scalar.payload.data(), scalar.payload.size(), seed);
}

/// A hash bound to a name or a key. The factor is odd, so different hashes stay different.
constexpr Hash128 Bind(Hash128 hash, Hash128 name) { return hash * (name | 1); }

[[gnu::always_inline]] inline Hash128 Wide(const void* bytes, std::size_t size) {
  const XXH128_hash_t hash = XXH3_128bits(bytes, size);
  return Hash128{hash.high64} << 64 | hash.low64;
}

inline Hash128 HashLabel(std::string_view label) { return Wide(label.data(), label.size()); }

/// The nonlinear last step of a row's hash. Without it, values swapped between rows would cancel.
[[gnu::always_inline]] inline Hash128 FinishRow(Hash128 sum) { return Wide(&sum, sizeof sum); }

/// What the value of a map's entry is multiplied by. The key is hashed again because a product is
/// symmetric, and {a: b} would equal {b: a}.
inline Hash128 EntryWeight(CellHash key) { return Bind(1, FinishRow(key)); }

}  // namespace pipewhy
