#include "fingerprint/sketch.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/error.h"
#include "base/file.h"
#include "fingerprint/sketch_cells.h"

namespace pipewhy {
namespace {

constexpr std::uint64_t kLeastBytes = 4 << 10;
constexpr std::uint64_t kMostBytes = 8 << 20;  // A place within a part comes from 16 bits.
constexpr std::size_t kLeastWidth = 31;        // Not 32, to leave room for the header and bitmap.

struct Header {
  std::array<char, 8> magic{'P', 'W', 'S', 'K', 'E', 'T', 'C', 'H'};
  std::uint32_t version = 1;
  std::uint32_t width = 0;
};

std::size_t BitmapBytes(std::size_t cells) { return (cells + 7) / 8; }

/// Half a cell. Each processor that PipeWhy runs on adds these in one instruction.
using Lanes [[gnu::vector_size(16), gnu::may_alias]] = std::uint64_t;

}  // namespace

void CheckSketchBytes(std::uint64_t bytes) {
  if (bytes == 0 || (bytes >= kLeastBytes && bytes <= kMostBytes)) return;
  throw Error(Reason::kInvalidArgument, "a sketch cannot have " + std::to_string(bytes) + " bytes",
              "Give a size from 4KiB to 8MiB, or 0 for no sketch.");
}

std::uint64_t Sketch::SizeWithin(std::uint64_t bytes) {
  return std::bit_floor(std::clamp(bytes, kLeastBytes, kMostBytes));
}

Sketch::Sketch(std::uint64_t bytes)
    : cells_(kParts * kLeastWidth * (SizeWithin(bytes) / kLeastBytes)) {}

void Sketch::Add(std::span<const RowHash> rows) {
  const std::size_t width = this->width();
  auto* const halves = reinterpret_cast<Lanes*>(cells_.data());
  for (const RowHash& row : rows) {
    const auto low = static_cast<std::uint64_t>(row.row);
    const auto high = static_cast<std::uint64_t>(row.row >> 64);
    const std::uint64_t scattered = Scatter(SeedOf(low, high));
    const Lanes first{low, high};
    const Lanes second{static_cast<std::uint64_t>(row.key), TallyOf(scattered)};
#pragma GCC unroll 4
    for (std::size_t part = 0; part < kParts; ++part) {
      Lanes* const cell = halves + 2 * PlaceOf(scattered, part, width);
      cell[0] += first;
      cell[1] += second;
    }
  }
}

void Sketch::Combine(const Sketch& other, std::uint64_t factor) {
  if (other.cells_.size() < cells_.size()) {
    Sketch folded(other.bytes());
    *this = std::move(folded += *this);
  }
  const int halvings = std::countr_zero(other.cells_.size() / cells_.size());
  for (std::size_t i = 0; i < other.cells_.size(); ++i)
    AddTo(cells_[i >> halvings], other.cells_[i], factor);
}

Sketch& Sketch::operator+=(const Sketch& other) {
  Combine(other, 1);
  return *this;
}

Sketch& Sketch::operator-=(const Sketch& other) {
  Combine(other, -std::uint64_t{1});
  return *this;
}

std::uint64_t Sketch::bytes() const { return width() / kLeastWidth * kLeastBytes; }

// Peeling works up to 0.77 rows a cell in the limit, and small tables fall short of that.
std::uint64_t Sketch::capacity() const { return cells_.size() * 7 / 10; }

std::string Sketch::Serialize() const {
  const Header header{.width = static_cast<std::uint32_t>(width())};
  std::string bytes(BytesOf(&header));
  bytes.append(BitmapBytes(cells_.size()), 0);
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    if (cells_[i] == Cell()) continue;
    bytes[sizeof header + i / 8] |= static_cast<char>(1 << i % 8);
    bytes += BytesOf(&cells_[i]);
  }
  return bytes;
}

Sketch Sketch::Parse(std::string_view bytes) {
  const auto require = [](bool holds) {
    if (!holds) throw Error(Reason::kMalformedInput, "not a sketch");
  };
  const auto take = [&](std::size_t count) {
    require(count <= bytes.size());
    return std::exchange(bytes, bytes.substr(count)).substr(0, count);
  };
  const std::string_view start = take(sizeof(Header));
  const Header header = ValuesOf<Header>(start)[0];
  if (header.magic == Header().magic && header.version > Header().version) {
    throw Error(Reason::kStoreTooNew, "a sketch was written by a newer release of PipeWhy",
                "Upgrade PipeWhy to read it.");
  }
  Sketch sketch(header.width / kLeastWidth * kLeastBytes);
  const Header expected{.width = static_cast<std::uint32_t>(sketch.width())};
  require(start == BytesOf(&expected));
  const std::string_view bitmap = take(BitmapBytes(sketch.cells_.size()));
  for (std::size_t i = 0; i < 8 * bitmap.size(); ++i) {
    if ((bitmap[i / 8] >> i % 8 & 1) == 0) continue;
    require(i < sketch.cells_.size());
    std::memcpy(&sketch.cells_[i], take(sizeof(Cell)).data(), sizeof(Cell));
    require(sketch.cells_[i] != Cell());
  }
  require(bytes.empty());
  return sketch;
}

}  // namespace pipewhy
