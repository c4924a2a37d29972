#pragma once

#include <string>
#include <string_view>

namespace pipewhy {

/// Arithmetic on hashes is modulo 2^128.
using Hash128 = __uint128_t;

/// 32 lowercase hexadecimal digits, most significant first.
std::string ToHex(Hash128 hash);
Hash128 HashFromHex(std::string_view hex);

}  // namespace pipewhy
