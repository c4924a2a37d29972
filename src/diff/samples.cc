#include <arrow/record_batch.h>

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

SampleRow Sample(const RowBlock& block, std::size_t row, const std::vector<AlignedColumn>& columns,
                 const Alignment& alignment, bool show_values) {
  SampleRow sample{.change = block.change};
  std::vector<AlignedColumn> changed;
  if (block.change == Change::kChanged) {
    for (const std::uint32_t column : block.changed_cells[row]) {
      sample.changed_columns.push_back(changed.emplace_back(columns[column]).name());
    }
  }
  for (const int side : kBothSides) {
    if (!block.rows[side]) continue;
    sample.position[side] = block.positions[side][row] + 1;
    if (!show_values) continue;
    sample.key = KeyOf(alignment, block.rows[side], side, row);
    for (const AlignedColumn& column : block.change == Change::kChanged ? changed : columns) {
      AddCell(column, block.rows[side], side, row, sample.cells[side]);
    }
  }
  return sample;
}

}  // namespace

void AddSamples(const RowCollector& rows, const Alignment& alignment, const Matching& matching,
                const DiffOptions& options, DiffResult& result) {
  for (const Change change : {Change::kChanged, Change::kRemoved, Change::kAdded}) {
    std::uint64_t room = options.samples;
    rows.ForEach(change, [&](const RowBlock& block) {
      for (std::size_t row = 0; row < block.size() && room > 0; ++row, --room) {
        result.samples.push_back(
            Sample(block, row, rows.columns(), alignment, options.show_values));
      }
      return room > 0;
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
