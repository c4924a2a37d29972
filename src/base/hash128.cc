#include "base/hash128.h"

#include <fmt/core.h>

#include <cstdint>

#include "base/error.h"
#include "base/text.h"

namespace pipewhy {

std::string ToHex(Hash128 hash) {
  return fmt::format("{:016x}{:016x}", static_cast<std::uint64_t>(hash >> 64),
                     static_cast<std::uint64_t>(hash));
}

Hash128 HashFromHex(std::string_view hex) {
  if (hex.size() != 32 || !IsHex(hex)) throw Error(Reason::kMalformedInput, "not a 128-bit hash");
  Hash128 hash = 0;
  for (const char digit : hex) hash = hash << 4 | (IsDigit(digit) ? digit - '0' : digit - 'a' + 10);
  return hash;
}

}  // namespace pipewhy
