#pragma once

// The few functions that every backend builds its hashes from.

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cstdint>
#include <string_view>

#include "base/hash128.h"
#include "fingerprint/canonical.h"

namespace pipewhy {

[[gnu::always_inline]] inline Hash128 Xxh3(const void* bytes, std::size_t size) {
  const XXH128_hash_t hash = XXH3_128bits(bytes, size);
  return Hash128{hash.high64} << 64 | hash.low64;
}

/// A tag enters by addition. As XXH3's seed it would not do: on short input, a small change of
/// seed can be undone by a small change of input.
constexpr Hash128 TagOffset(Tag tag) {
  constexpr Hash128 kGoldenRatio = Hash128{0x9e3779b97f4a7c15} << 64 | 0xf39cc0605cedc835;
  return kGoldenRatio * static_cast<unsigned>(tag);
}

[[gnu::always_inline]] inline Hash128 HashTagged(Tag tag, const void* payload, std::size_t size) {
  return Xxh3(payload, size) + TagOffset(tag);
}

inline Hash128 HashScalar(const Scalar& scalar) {
  if (scalar.tag == Tag::kAbsent) return 0;
  return HashTagged(scalar.tag, scalar.payload.data(), scalar.payload.size());
}

/// A cell bound to a name or a key. The factor is odd, so different cells stay different.
constexpr Hash128 Bind(Hash128 cell, Hash128 name) { return cell * (name | 1); }

inline Hash128 HashLabel(std::string_view label) { return Xxh3(label.data(), label.size()); }

/// The nonlinear last step of a row's hash. Without it, values swapped between rows would cancel.
[[gnu::always_inline]] inline Hash128 FinishRow(Hash128 sum) { return Xxh3(&sum, sizeof sum); }

}  // namespace pipewhy
