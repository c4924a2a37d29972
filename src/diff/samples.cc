#include <arrow/record_batch.h>

#include <algorithm>
#include <set>

#include "diff/row_collector.h"
#include "model/cell.h"

namespace pipewhy {
namespace {

void AddCell(const AlignedColumn& column, const Batch& batch, int side, std::size_t row,
             Cells& cells) {
  const auto& name = column.names[side];
  if (!name) return;
  cells.emplace_back(column.name(), CellReader(*batch, *name)[static_cast<std::int64_t>(row)]);
}

Cells KeyOf(const Alignment& alignment, const Batch& batch, int side, std::size_t row) {
  Cells key;
  for (const auto& name : alignment.key) {
    for (const ColumnPair& pair : alignment.pairs) {
      if (pair.names.newer == name) AddCell({{pair.names.older, name}}, batch, side, row, key);
    }
  }
  return key;
}

Cells UnchangedCells(const RowBlock& block, std::size_t row,
                     const std::vector<AlignedColumn>& columns) {
  Cells cells;
  for (std::uint32_t column = 0; column < columns.size(); ++column) {
    if (std::ranges::binary_search(block.changed_cells[row], column)) continue;
    const int side = columns[column].names.newer ? 1 : 0;
    AddCell(columns[column], block.rows[side], side, row, cells);
  }
  return cells;
}

SampleRow Sample(const RowBlock& block, std::size_t row, const std::vector<AlignedColumn>& columns,
                 const Alignment& alignment, const DiffOptions& options) {
  SampleRow sample{.change = block.change};
  std::vector<AlignedColumn> changed;
  if (block.change == Change::kChanged) {
    for (const std::uint32_t column : block.changed_cells[row]) {
      sample.changed_columns.push_back(changed.emplace_back(columns[column]).name());
    }
    if (options.illustrated && options.show_values)
      sample.unchanged = UnchangedCells(block, row, columns);
  }
  for (const int side : kBothSides) {
    if (!block.rows[side]) continue;
    sample.position[side] = block.positions[side][row] + 1;
    if (!options.show_values) continue;
    sample.key = KeyOf(alignment, block.rows[side], side, row);
    for (const AlignedColumn& column : block.change == Change::kChanged ? changed : columns) {
      AddCell(column, block.rows[side], side, row, sample.cells[side]);
    }
  }
  return sample;
}

/// The new positions of up to `most` changed rows that together show each changed column.
std::set<std::uint64_t> RowsOfEachColumn(const RowCollector& rows, std::uint64_t most) {
  constexpr std::uint64_t kMostForEach = 10;
  std::vector<std::uint64_t> wanted = rows.changes_by_column();
  const auto columns = wanted.size() - std::ranges::count(wanted, 0);
  for (std::uint64_t& count : wanted)
    count = std::min(count, std::clamp<std::uint64_t>(most / (columns + 1), 1, kMostForEach));
  const auto open = [](std::uint64_t count) { return count > 0; };
  std::set<std::uint64_t> positions;
  rows.ForEach(Change::kChanged, [&](const RowBlock& block) {
    for (std::size_t row = 0; row < block.size() && positions.size() < most; ++row) {
      for (const std::uint32_t column : block.changed_cells[row]) {
        if (wanted[column] == 0) continue;
        --wanted[column];
        positions.insert(block.positions.newer[row]);
      }
    }
    return positions.size() < most && std::ranges::any_of(wanted, open);
  });
  return positions;
}

}  // namespace

void AddSamples(const RowCollector& rows, const Alignment& alignment, const Matching& matching,
                const DiffOptions& options, DiffResult& result) {
  const std::uint64_t most = options.SamplesFor(rows.columns().size());
  for (const Change change : {Change::kChanged, Change::kRemoved, Change::kAdded}) {
    std::set<std::uint64_t> chosen;
    if (change == Change::kChanged && options.illustrated) chosen = RowsOfEachColumn(rows, most);
    std::uint64_t room = most - chosen.size();
    rows.ForEach(change, [&](const RowBlock& block) {
      for (std::size_t row = 0; row < block.size() && (room > 0 || !chosen.empty()); ++row) {
        if (chosen.empty() || chosen.erase(block.positions.newer[row]) == 0) {
          if (room == 0) continue;
          --room;
        }
        result.samples.push_back(Sample(block, row, rows.columns(), alignment, options));
      }
      return room > 0 || !chosen.empty();
    });
  }
  if (alignment.key.empty()) return;
  for (const int side : kBothSides) {
    const DuplicateCounts& counts = matching.duplicates[side];
    DuplicateKeys& keys = result.duplicates[side].emplace(DuplicateKeys{counts.keys, counts.rows});
    for (const Piece& piece : rows.duplicate_samples(side)) {
      for (std::size_t row = 0; row < piece.positions.size() && options.show_values; ++row) {
        keys.samples.emplace_back(KeyOf(alignment, piece.batch, side, row),
                                  counts.samples[keys.samples.size()].second);
      }
    }
  }
}

}  // namespace pipewhy
