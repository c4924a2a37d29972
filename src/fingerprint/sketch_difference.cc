#include "fingerprint/sketch_difference.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "fingerprint/sketch_cells.h"

namespace pipewhy {
namespace {

using Cell = Sketch::Cell;

std::int64_t CountOf(const Cell& cell) { return static_cast<std::int32_t>(cell.tally); }

bool HoldsRows(const Cell& cell) { return (cell.low | cell.high | cell.tally) != 0; }

/// Of an odd number, modulo 2^64. Each of Newton's steps doubles the bits that are right.
std::uint64_t Inverse(std::uint64_t odd) {
  std::uint64_t inverse = odd;
  for (int bits = 3; bits < 64; bits *= 2) inverse *= 2 - odd * inverse;
  return inverse;
}

/// What one row would be if the cell held only copies of it.
Cell Divided(const Cell& cell, std::int64_t count) {
  const int twos = std::countr_zero(static_cast<std::uint64_t>(count));
  const std::uint64_t inverse = Inverse(count >> twos);
  Cell row{(cell.low >> twos) * inverse, (cell.high >> twos) * inverse,
           (cell.key >> twos) * inverse};
  row.tally = TallyOf(Scatter(SeedOf(row.low, row.high)));
  return row;
}

}  // namespace

SketchDifference::SketchDifference(const Sides<Sketch>& sketches, const Sides<Digest>& digests,
                                   bool keyed) {
  Sketch difference = sketches.newer;
  difference -= sketches.older;
  Bound(difference, digests);
  complete_ = Peel(difference, keyed) && Explains(digests);
  if (!complete_) {
    rows_.clear();
    return;
  }
  unmatched_ = {};
  for (const auto& [seed, row] : rows_) unmatched_[row.side()] += row.copies();
  if (keyed) Pair();
}

/// Each part divides all the rows among its cells. A cell's count is what the new side has left
/// there less what the old side has, and where that is 0 but the cell is not, both have some.
void SketchDifference::Bound(const Sketch& difference, const Sides<Digest>& digests) {
  const auto& [older, newer] = digests;
  const std::uint64_t fewer = std::min(older.rows, newer.rows);
  std::uint64_t on_both = older.rows == newer.rows && older.sum != newer.sum ? 1 : 0;
  const bool counts_fit = std::max(older.rows, newer.rows) <= INT32_MAX;
  for (std::size_t part = 0; part < Sketch::kParts && counts_fit; ++part) {
    Sides<std::uint64_t> left;
    for (const Cell& cell :
         std::span(difference.cells_).subspan(part * difference.width(), difference.width())) {
      const std::int64_t count = CountOf(cell);
      const std::int64_t even = count == 0 && HoldsRows(cell) ? 1 : 0;
      left.older += std::max(-count, even);
      left.newer += std::max(count, even);
    }
    on_both = std::max(on_both, std::min({left.older, left.newer, fewer}));
  }
  unmatched_ = {older.rows - fewer + on_both, newer.rows - fewer + on_both};
}

bool SketchDifference::Peel(Sketch& difference, bool keyed) {
  auto& cells = difference.cells_;
  const std::size_t width = difference.width();
  std::vector<std::size_t> unseen(cells.size());
  std::iota(unseen.begin(), unseen.end(), 0);
  while (!unseen.empty()) {
    const std::size_t place = unseen.back();
    unseen.pop_back();
    const Cell cell = cells[place];
    const std::int64_t count = CountOf(cell);
    if (count == 0) continue;
    const Cell row = Divided(cell, count);
    const std::uint64_t seed = SeedOf(row.low, row.high);
    const std::uint64_t scattered = Scatter(seed);
    if (PlaceOf(scattered, place / width, width) != place || row.tally * count != cell.tally)
      continue;
    // Each row empties a cell for good, so anything else is no sketch of rows.
    if (!rows_.emplace(seed, Row{count, row}).second || rows_.size() > cells.size()) return false;
    for (std::size_t part = 0; part < Sketch::kParts; ++part)
      AddTo(cells[unseen.emplace_back(PlaceOf(scattered, part, width))], row, -count);
  }
  return std::ranges::none_of(
      cells, [&](const Cell& cell) { return HoldsRows(cell) || (keyed && cell.key != 0); });
}

bool SketchDifference::Explains(const Sides<Digest>& digests) const {
  std::uint64_t rows = digests.older.rows;
  Hash128 sum = digests.older.sum;
  Hash128 sure = ~Hash128{0};
  for (const auto& [seed, row] : rows_) {
    rows += row.surplus;
    sum += (Hash128{row.hashes.high} << 64 | row.hashes.low) * row.surplus;
    if (row.surplus % 2 == 0) sure = UINT64_MAX;  // The carry into the upper half is lost.
  }
  return rows == digests.newer.rows && ((sum ^ digests.newer.sum) & sure) == 0;
}

void SketchDifference::Pair() {
  std::unordered_map<std::uint32_t, std::vector<Row*>> by_key;
  for (auto& [seed, row] : rows_)
    by_key[static_cast<std::uint32_t>(row.hashes.key)].push_back(&row);
  for (const auto& [key, rows] : by_key) {
    for (Row* const removed : rows) {
      if (removed->surplus != -1) continue;
      std::vector<Row*> others;
      for (auto it = rows.begin(); it != rows.end() && others.size() < 2; ++it) {
        if (*it != removed && ((*it)->hashes.key - removed->hashes.key) * (*it)->surplus == 0)
          others.push_back(*it);
      }
      if (others.size() != 1 || others[0]->surplus != 1) continue;
      removed->changed = others[0]->changed = true;
      ++changed_;
    }
  }
}

const SketchDifference::Row* SketchDifference::Find(Hash128 row) const {
  const auto low = static_cast<std::uint64_t>(row);
  const auto high = static_cast<std::uint64_t>(row >> 64);
  const auto found = rows_.find(SeedOf(low, high));
  if (found == rows_.end()) return nullptr;
  const auto& [surplus, hashes, changed] = found->second;
  const bool same = (low - hashes.low) * surplus == 0 && (high - hashes.high) * surplus == 0;
  return same ? &found->second : nullptr;
}

}  // namespace pipewhy
