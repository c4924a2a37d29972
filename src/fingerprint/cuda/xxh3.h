#pragma once

// The two forms of XXH3 that fingerprints use, for a device or the host. xxHash's own header cannot
// be compiled for a device, so this follows its specification, and a test compares the two.

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define PIPEWHY_ANYWHERE __host__ __device__ inline
#else
#define PIPEWHY_ANYWHERE inline
#endif

namespace pipewhy::cuda {

using Byte = unsigned char;
using Word = std::uint64_t;
using Sum = __uint128_t;

template <typename T = Word>
PIPEWHY_ANYWHERE T Unaligned(const Byte* bytes) {
  T value;
  memcpy(&value, bytes, sizeof value);
  return value;
}

/// XXH3 under one seed. The host fills it in from the library, and copies it to the device.
struct Xxh3 {
  static constexpr int kSecretBytes = 192;

  Word seed;
  Byte secret[kSecretBytes];         // The default one.
  Byte seeded_secret[kSecretBytes];  // What the seed makes of it, for long input.

  PIPEWHY_ANYWHERE Word Hash64(const Byte* in, Word size) const {
    if (size == 0) return Finish64(seed ^ SecretPair(56));
    if (size <= 3) return UpTo3(in, size);
    if (size <= 8) return UpTo8(in, size);
    if (size <= 16) return UpTo16(in, size);
    if (size <= 128) return UpTo128(in, size);
    return size <= 240 ? UpTo240(in, size) : Long(in, size);
  }

  /// Of the sixteen bytes of `in`, without the seed.
  PIPEWHY_ANYWHERE Sum Hash128(Sum in) const {
    const Word last = High(in) ^ SecretPair(48);
    const Sum first = Sum{Low(in) ^ High(in) ^ SecretPair(32)} * kPrime1;
    const Word high = High(first) + last + (last & kHalf) * (kSmallPrime2 - 1);
    const Word low = (Low(first) + (Word{15} << 54)) ^ Reversed(high);
    const Sum second = (Sum{high} << 64 | low) * kPrime2;
    return Sum{Finish(High(second))} << 64 | Finish(Low(second));
  }

 private:
  static constexpr Word kPrime1 = 0x9e37'79b1'85eb'ca87;
  static constexpr Word kPrime2 = 0xc2b2'ae3d'27d4'eb4f;
  static constexpr Word kPrime3 = 0x1656'67b1'9e37'79f9;
  static constexpr Word kPrime4 = 0x85eb'ca77'c2b2'ae63;
  static constexpr Word kPrime5 = 0x27d4'eb2f'1656'67c5;
  static constexpr Word kSmallPrime1 = 0x9e37'79b1;
  static constexpr Word kSmallPrime2 = 0x85eb'ca77;
  static constexpr Word kSmallPrime3 = 0xc2b2'ae3d;
  static constexpr Word kHalf = 0xffff'ffff;

  static PIPEWHY_ANYWHERE Word Low(Sum value) { return static_cast<Word>(value); }
  static PIPEWHY_ANYWHERE Word High(Sum value) { return static_cast<Word>(value >> 64); }
  static PIPEWHY_ANYWHERE Word Half(const Byte* bytes) { return Unaligned<std::uint32_t>(bytes); }
  static PIPEWHY_ANYWHERE Word Rotated(Word x, int by) { return x << by | x >> (64 - by); }
  static PIPEWHY_ANYWHERE Word Stirred(Word x, int by) { return x ^ x >> by; }
  static PIPEWHY_ANYWHERE Word Folded(Word a, Word b) { return Low(Sum{a} * b) ^ High(Sum{a} * b); }

  static PIPEWHY_ANYWHERE Word Reversed(Word x) {
    Word reversed = 0;
    for (int shift = 0; shift < 64; shift += 8) reversed = reversed << 8 | (x >> shift & 0xff);
    return reversed;
  }

  static PIPEWHY_ANYWHERE Word Finish(Word x) {
    return Stirred(Stirred(x, 37) * 0x1656'6791'9e37'79f9, 32);
  }

  static PIPEWHY_ANYWHERE Word Finish64(Word x) {
    return Stirred(Stirred(Stirred(x, 33) * kPrime2, 29) * kPrime3, 32);
  }

  PIPEWHY_ANYWHERE Word SecretPair(int at) const {
    return Unaligned(secret + at) ^ Unaligned(secret + at + 8);
  }

  PIPEWHY_ANYWHERE Word Mixed16(const Byte* in, Word at) const {
    return Folded(Unaligned(in) ^ (Unaligned(secret + at) + seed),
                  Unaligned(in + 8) ^ (Unaligned(secret + at + 8) - seed));
  }

  PIPEWHY_ANYWHERE Word UpTo3(const Byte* in, Word size) const {
    const Word all = Word{in[size / 2]} << 24 | Word{in[0]} << 16 | size << 8 | in[size - 1];
    return Finish64(all ^ ((Half(secret) ^ Half(secret + 4)) + seed));
  }

  PIPEWHY_ANYWHERE Word UpTo8(const Byte* in, Word size) const {
    constexpr Word kFactor = 0x9fb2'1c65'1e98'df25;
    const Word all = Half(in) << 32 | Half(in + size - 4);
    Word x = all ^ (SecretPair(8) - (seed ^ Reversed(seed & kHalf)));
    x = (x ^ Rotated(x, 49) ^ Rotated(x, 24)) * kFactor;
    return Stirred((x ^ ((x >> 35) + size)) * kFactor, 28);
  }

  PIPEWHY_ANYWHERE Word UpTo16(const Byte* in, Word size) const {
    const Word first = Unaligned(in) ^ (SecretPair(24) + seed);
    const Word last = Unaligned(in + size - 8) ^ (SecretPair(40) - seed);
    return Finish(size + Reversed(first) + last + Folded(first, last));
  }

  PIPEWHY_ANYWHERE Word UpTo128(const Byte* in, Word size) const {
    Word x = size * kPrime1;
    for (Word at = 0; 2 * at < size; at += 16) {
      x += Mixed16(in + at, 2 * at) + Mixed16(in + size - 16 - at, 2 * at + 16);
    }
    return Finish(x);
  }

  PIPEWHY_ANYWHERE Word UpTo240(const Byte* in, Word size) const {
    Word x = size * kPrime1;
    for (Word at = 0; at < 128; at += 16) x += Mixed16(in + at, at);
    x = Finish(x);
    for (Word at = 128; at + 16 <= size; at += 16) x += Mixed16(in + at, at - 125);
    return Finish(x + Mixed16(in + size - 16, 119));
  }

  PIPEWHY_ANYWHERE void AddStripe(Word* lanes, const Byte* in, Word at) const {
    for (int lane = 0; lane < 8; ++lane) {
      const Word word = Unaligned(in + 8 * lane);
      const Word keyed = word ^ Unaligned(seeded_secret + at + 8 * lane);
      lanes[lane ^ 1] += word;
      lanes[lane] += (keyed & kHalf) * (keyed >> 32);
    }
  }

  PIPEWHY_ANYWHERE Word Long(const Byte* in, Word size) const {
    Word lanes[8] = {kSmallPrime3, kPrime1,      kPrime2, kPrime3,
                     kPrime4,      kSmallPrime2, kPrime5, kSmallPrime1};
    for (Word stripe = 0; stripe < (size - 1) / 64; ++stripe) {
      AddStripe(lanes, in + 64 * stripe, 8 * (stripe % 16));
      if (stripe % 16 != 15) continue;
      for (int lane = 0; lane < 8; ++lane) {
        const Word key = Unaligned(seeded_secret + 128 + 8 * lane);
        lanes[lane] = (Stirred(lanes[lane], 47) ^ key) * kSmallPrime1;
      }
    }
    AddStripe(lanes, in + size - 64, 121);
    Word x = size * kPrime1;
    for (int lane = 0; lane < 8; lane += 2) {
      const Byte* key = seeded_secret + 11 + 8 * lane;
      x += Folded(lanes[lane] ^ Unaligned(key), lanes[lane + 1] ^ Unaligned(key + 8));
    }
    return Finish(x);
  }
};

}  // namespace pipewhy::cuda
