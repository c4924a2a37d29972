#pragma once

// What each thread of a kernel does. It compiles for a device and for the host. No thread reads
// what another of the same launch writes, so they may run in any order.

#include "fingerprint/cuda/xxh3.h"

namespace pipewhy::cuda {

/// An offset in one of a job's two buffers: its input, or the work that kernels write.
using Offset = std::uint64_t;
inline constexpr Offset kNowhere = ~Offset{0};

/// What a kernel makes. All but the last two make one cell hash with each thread.
enum class Op : std::uint8_t {
  kCopy,       // input[values]: hashes that the host took.
  kBits,       // input[values]: a bitmap that starts at `first_bit`.
  kSigned,     // input[values]: integers of `parameter` bytes.
  kUnsigned,   // The same, narrower than eight bytes.
  kFloats,     // The same, of four or eight bytes.
  kTimes,      // input[values]: ticks, `parameter` of them to a second.
  kStrings,    // input[offsets] into the bytes at input[values].
  kLists,      // input[offsets] into the hashes at work[values].
  kMaps,       // input[offsets] into the hashes at work[values] and of the keys at work[parameter].
  kStructs,    // input[values]: `parameter` Terms.
  kRows,       // input[values]: `parameter` Terms. Makes a RowResult with each thread.
  kColumnSums  // input[values]: Terms, and work[offsets]: `parameter` RowResults. Makes
               // PartialSums.
};

/// Hashes that enter a sum: those of a struct's member, or of a column.
struct Term {
  Sum weight;           // Zero for a column that is not in the row.
  Sum key_weight;       // Zero for one that is not in the key.
  Offset cells;         // In the work.
  Offset second_cells;  // Under the second seed, if it is in the key.
};

struct RowResult {
  Sum key;
  Sum row;
};

/// Each column is summed by this many threads, and the host adds up their parts.
inline constexpr Word kSumParts = 64;
struct PartialSum {
  Sum values;
  Sum keyed;
};

struct Launch {
  Op op;
  Word threads;
  Offset out;     // In the work.
  Offset hasher;  // An Xxh3 in the input.
  Offset values;
  Offset offsets = kNowhere;  // 32 bits each, and the first of them stands for the start.
  Word parameter = 0;
  Offset validity = kNowhere;  // A bitmap in the input.
  Word first_bit = 0;
  Word tag_term = 0;  // What the tag XORs a hash with.
  Word null_hash = 0;
};

class Thread {
 public:
  PIPEWHY_ANYWHERE Thread(const Launch& launch, const Byte* input, Byte* work, Word index)
      : launch_(launch), input_(input), work_(work), index_(index) {}

  PIPEWHY_ANYWHERE void Run() const {
    if (launch_.op == Op::kRows) {
      Work<RowResult>(launch_.out)[index_] = Row();
    } else if (launch_.op == Op::kColumnSums) {
      Work<PartialSum>(launch_.out)[index_] = ColumnSum();
    } else {
      const bool null = launch_.validity != kNowhere && !Bit(launch_.validity);
      Work(launch_.out)[index_] = null ? launch_.null_hash : Cell() ^ launch_.tag_term;
    }
  }

 private:
  template <typename T>
  PIPEWHY_ANYWHERE const T* Input(Offset at) const {
    return reinterpret_cast<const T*>(input_ + at);
  }
  template <typename T = Word>
  PIPEWHY_ANYWHERE T* Work(Offset at) const {
    return reinterpret_cast<T*>(work_ + at);
  }
  template <typename T>
  PIPEWHY_ANYWHERE T Value() const {
    return Input<T>(launch_.values)[index_];
  }

  PIPEWHY_ANYWHERE bool Bit(Offset bitmap) const {
    const Word bit = launch_.first_bit + index_;
    return (input_[bitmap + bit / 8] >> bit % 8 & 1) != 0;
  }
  /// Where this cell's bytes or items start, or with `after` = 1, end.
  PIPEWHY_ANYWHERE Word Bound(Word after = 0) const {
    const auto* offsets = Input<std::int32_t>(launch_.offsets);
    return offsets[index_ + after] - offsets[0];
  }

  PIPEWHY_ANYWHERE Word Hash(const void* bytes, Word size) const {
    return Input<Xxh3>(launch_.hasher)->Hash64(static_cast<const Byte*>(bytes), size);
  }
  template <typename T>
  PIPEWHY_ANYWHERE Word Hash(T payload) const {
    return Hash(&payload, sizeof payload);
  }

  PIPEWHY_ANYWHERE Word Cell() const {
    switch (launch_.op) {
      case Op::kBits:
        return Hash<Word>(Bit(launch_.values) ? 1 : 0);
      case Op::kSigned:
        return Hash(Integer<std::int8_t, std::int16_t, std::int32_t>());
      case Op::kUnsigned:
        return Hash(Integer<std::uint8_t, std::uint16_t, std::uint32_t>());
      case Op::kFloats:
        return Hash(FloatBits());
      case Op::kTimes:
        return Hash(SecondsAndNanos());
      case Op::kStrings:
        return Hash(input_ + launch_.values + Bound(), Bound(1) - Bound());
      case Op::kLists:
        return Hash(Work(launch_.values) + Bound(), (Bound(1) - Bound()) * sizeof(Word));
      case Op::kMaps:
        return Hash(Entries());
      case Op::kStructs:
        return Hash(Members());
      default:
        return Value<Word>();
    }
  }

  template <typename T8, typename T16, typename T32>
  PIPEWHY_ANYWHERE std::int64_t Integer() const {
    if (launch_.parameter == 1) return Value<T8>();
    if (launch_.parameter == 2) return Value<T16>();
    return launch_.parameter == 4 ? std::int64_t{Value<T32>()} : Value<std::int64_t>();
  }

  PIPEWHY_ANYWHERE Word FloatBits() const {
    constexpr Word kInfinity = 0x7ff0'0000'0000'0000;
    const double real = launch_.parameter == 4 ? double{Value<float>()} : Value<double>();
    const Word bits = Unaligned(reinterpret_cast<const Byte*>(&real));
    return bits << 1 > kInfinity << 1 ? 0x7ff8'0000'0000'0000 : bits;
  }

  PIPEWHY_ANYWHERE Sum SecondsAndNanos() const {
    const auto per_second = static_cast<std::int64_t>(launch_.parameter);
    const auto ticks = Value<std::int64_t>();
    const std::int64_t borrow = ticks % per_second < 0 ? 1 : 0;
    const Word nanos = (ticks % per_second + borrow * per_second) * (1'000'000'000 / per_second);
    return Sum{nanos} << 64 | static_cast<Word>(ticks / per_second - borrow);
  }

  PIPEWHY_ANYWHERE Sum Entries() const {
    Sum sum = 0;
    for (Word entry = Bound(); entry < Bound(1); ++entry) {
      const Sum weight = Input<Xxh3>(launch_.hasher)->Hash128(Work(launch_.parameter)[entry]) | 1;
      sum += Work(launch_.values)[entry] * weight;
    }
    return sum;
  }

  PIPEWHY_ANYWHERE Sum Members() const {
    const auto* terms = Input<Term>(launch_.values);
    Sum sum = 0;
    for (Word i = 0; i < launch_.parameter; ++i)
      sum += Work(terms[i].cells)[index_] * terms[i].weight;
    return sum;
  }

  PIPEWHY_ANYWHERE RowResult Row() const {
    Sum key = 0;
    for (Word i = 0; i < launch_.parameter; ++i) {
      const Term& term = Input<Term>(launch_.values)[i];
      if (term.key_weight == 0) continue;
      const Sum wide = Sum{Work(term.second_cells)[index_]} << 64 | Work(term.cells)[index_];
      key += wide * term.key_weight;
    }
    const Xxh3& hasher = *Input<Xxh3>(launch_.hasher);
    return {hasher.Hash128(key), hasher.Hash128(Members())};
  }

  PIPEWHY_ANYWHERE PartialSum ColumnSum() const {
    const Word* cells = Work(Input<Term>(launch_.values)[index_ / kSumParts].cells);
    PartialSum sum{0, 0};
    for (Word row = index_ % kSumParts; row < launch_.parameter; row += kSumParts) {
      sum.values += cells[row];
      sum.keyed += cells[row] * (Work<RowResult>(launch_.offsets)[row].key | 1);
    }
    return sum;
  }

  const Launch& launch_;
  const Byte* input_;
  Byte* work_;
  Word index_;
};

}  // namespace pipewhy::cuda
