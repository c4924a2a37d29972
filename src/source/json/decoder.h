#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "source/reader.h"

namespace pipewhy::json {

/// Whole records, not yet validated.
struct Block {
  TextBuffer buffer;
  std::vector<std::string_view> records;
  std::uint64_t first_line = 1;
  char line_end = '\n';
  std::uint64_t first_record = 0;  // From 1, or 0 where the line says enough.
};

inline constexpr std::size_t kBlockBytes = 256 << 10;
/// Whatever the limits say, so that a block's cells fit Arrow's offsets.
inline constexpr std::uint64_t kLongestRecord = 1 << 29;

/// Cuts blocks for a Reader, and leaves decoding them to its chunks.
class BlockReader : public Reader {
 public:
  explicit BlockReader(Input& input) : input_(input) {}

  SchemaPtr schema() const final;
  Chunk NextChunk() final;

 protected:
  /// Returns false at the end.
  virtual bool Cut(Block& block) = 0;
  Input& input() const { return input_; }
  /// Throws if an unfinished record of this size is already too long.
  void CheckLength(Limit limit, std::size_t size, std::uint64_t line) const;

 private:
  Input& input_;
};

}  // namespace pipewhy::json
