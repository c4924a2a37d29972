#include "diff/row_collector.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "diff/excerpt.h"
#include "diff/tolerance.h"
#include "fingerprint/backend.h"
#include "model/cell.h"

namespace pipewhy {
namespace {

constexpr std::uint64_t kBlockRows = 8192;
constexpr std::uint64_t kBlockBytes = 2 << 20;

bool IsFull(const PieceBuffer& buffer) {
  return buffer.rows() >= kBlockRows || buffer.bytes() >= kBlockBytes;
}

/// Reads the pairs in the order of their old rows.
class PairReader {
 public:
  explicit PairReader(ExternalSorter<RowPair>& pairs) : pairs_(pairs), cursor_(pairs.Take(0)) {}

  RowPair Next() {
    while (cursor_.done()) cursor_ = pairs_.Take(++partition_);
    const RowPair pair = cursor_.front();
    cursor_.Pop();
    return pair;
  }

 private:
  ExternalSorter<RowPair>& pairs_;
  std::size_t partition_ = 0;
  ExternalSorter<RowPair>::Cursor cursor_;
};

}  // namespace

/// Fetches what is wanted of one side, and sorts it by kind.
class RowCollector::SideReader {
 public:
  SideReader(RowCollector& collector, const Matching& matching, int side,
             std::function<void(Piece)> on_changed)
      : collector_(collector),
        matching_(matching),
        side_(side),
        on_changed_(std::move(on_changed)) {}

  void Run(Table& table, std::uint64_t most_unpaired) {
    const std::uint64_t rows = matching_.rows[side_];
    unpaired_ = matching_.unpaired[side_].First(most_unpaired);
    duplicates_ = RowSet(rows);
    for (const auto& [position, count] : matching_.duplicates[side_].samples)
      duplicates_.Insert(position);
    wanted_ = unpaired_;
    wanted_ |= duplicates_;
    if (on_changed_) wanted_ |= matching_.changed[side_];
    if (side_ == 0 && collector_.sample_rows_) wanted_ |= *collector_.sample_rows_;
    if (wanted_.empty()) return;
    FetchPieces(table, wanted_, [&](Piece piece) {
      fetched_.Add(std::move(piece));
      if (IsFull(fetched_)) Route();
    });
    Route();
  }

 private:
  void Route() {
    if (fetched_.empty()) return;
    const Piece piece = fetched_.Take();
    SchemaPtr& schema = collector_.schemas_[side_];
    schema = Union(schema, piece.batch->schema());
    if (auto rows = Select(piece, duplicates_))
      collector_.duplicate_samples_[side_].push_back(*rows);
    if (auto rows = Select(piece, unpaired_)) {
      const std::size_t index = collector_.spool_.Add(*std::move(rows));
      collector_.blocks_.at(static_cast<int>(UnpairedChange(side_))).push_back({index, index});
    }
    if (side_ == 0 && collector_.sample_rows_ &&
        collector_.sample_.bytes() < collector_.memory_bytes_ / 16) {
      if (auto rows = Select(piece, *collector_.sample_rows_))
        collector_.sample_.Add(*std::move(rows));
    }
    if (!on_changed_) return;
    if (auto rows = Select(piece, matching_.changed[side_])) on_changed_(*std::move(rows));
  }

  RowCollector& collector_;
  const Matching& matching_;
  int side_;
  std::function<void(Piece)> on_changed_;
  RowSet unpaired_;
  RowSet duplicates_;
  RowSet wanted_;
  PieceBuffer fetched_;
};

RowCollector::RowCollector(Alignment alignment, std::uint64_t memory_bytes)
    : alignment_(std::move(alignment)),
      columns_(alignment_.Columns()),
      memory_bytes_(memory_bytes),
      schemas_{arrow::schema({}), arrow::schema({})},
      spool_(memory_bytes / 8),
      changes_by_column_(alignment_.pairs.size()) {}

void RowCollector::Collect(const Sides<Operand>& operands, Matching& matching,
                           std::uint64_t most_unpaired) {
  Reorderer older_halves(memory_bytes_ / 4);
  PairReader pairs(*matching.pairs);
  Sides<std::function<void(Piece)>> on_changed;
  if (operands.older.table && operands.newer.table) {
    on_changed.older = [&](Piece piece) {
      for (std::size_t i = 0; i < piece.positions.size(); ++i)
        piece.extra.push_back(pairs.Next().newer);
      older_halves.Add(std::move(piece));
    };
    on_changed.newer = [&](Piece piece) {
      Piece older = older_halves.TakeThrough(piece.positions.back());
      AddChanged(std::move(older), std::move(piece));
    };
  }
  for (const int side : kBothSides) {
    if (!operands[side].table) continue;
    SideReader(*this, matching, side, on_changed[side]).Run(*operands[side].table, most_unpaired);
  }
}

void RowCollector::KeepBackground(Repeats repeats) {
  if (!sample_.empty()) background_.sample = sample_.Take();
  background_.repeats = std::move(repeats);
  for (const ColumnPair& pair : alignment_.pairs) background_.profiles.push_back(pair.profile);
}

const Background& BackgroundOf(const DifferingRows& rows) {
  return dynamic_cast<const RowCollector&>(rows).background();
}

std::vector<CellHash> RowCollector::CellHashes(const Batch& batch, const ColumnPair& pair,
                                               int side) {
  const int index = batch->schema()->GetFieldIndex(pair.names[side]);
  if (index < 0) return std::vector<CellHash>(batch->num_rows());
  return HashCells(*batch->schema()->field(index), batch->column(index), pair.profile);
}

void RowCollector::AddChanged(Piece older, Piece newer) {
  std::vector<std::vector<std::uint32_t>> changed(newer.positions.size());
  for (std::uint32_t column = 0; column < alignment_.pairs.size(); ++column) {
    const ColumnPair& pair = alignment_.pairs[column];
    const auto before = CellHashes(older.batch, pair, 0);
    const auto after = CellHashes(newer.batch, pair, 1);
    const CellReader old_cells(*older.batch, pair.names.older);
    const CellReader new_cells(*newer.batch, pair.names.newer);
    for (std::int64_t row = 0; row < newer.batch->num_rows(); ++row) {
      if (before[row] == after[row]) continue;
      if (!pair.tolerance.empty() &&
          WithinTolerance(old_cells[row], new_cells[row], pair.tolerance, pair.profile)) {
        continue;
      }
      changed[row].push_back(column);
      ++changes_by_column_[column];
    }
  }

  std::vector<std::int64_t> kept;
  std::vector<std::uint64_t> listed;  // For each row, how many columns changed and then which.
  for (std::size_t row = 0; row < changed.size(); ++row) {
    if (changed[row].empty()) continue;
    kept.push_back(static_cast<std::int64_t>(row));
    listed.push_back(changed[row].size());
    listed.insert(listed.end(), changed[row].begin(), changed[row].end());
  }
  within_tolerance_ += changed.size() - kept.size();
  if (kept.empty()) return;
  older.extra.clear();
  older =
      TakeRows(older, kept);  // Also when all are kept, to let go of the run that it is part of.
  if (kept.size() < changed.size()) newer = TakeRows(newer, kept);
  newer.extra = std::move(listed);
  blocks_.at(static_cast<int>(Change::kChanged))
      .push_back({spool_.Add(std::move(older)), spool_.Add(std::move(newer))});
}

void RowCollector::ForEach(Change change, const std::function<bool(const RowBlock&)>& visit) const {
  for (const auto& indices : blocks_.at(static_cast<int>(change))) {
    RowBlock block{.change = change};
    for (const int side : kBothSides) {
      if (change == UnpairedChange(1 - side)) continue;
      Piece piece = spool_.Get(indices[side]);
      block.rows[side] = piece.batch;
      block.positions[side] = std::move(piece.positions);
      for (auto at = piece.extra.begin(); at != piece.extra.end();) {
        const auto count = static_cast<std::ptrdiff_t>(*at++);
        block.changed_cells.emplace_back(at, at + count);
        at += count;
      }
    }
    if (!visit(block)) return;
  }
}

void RowCollector::ForEach(const std::function<void(const RowBlock&)>& visit) const {
  for (const Change change : {Change::kChanged, Change::kRemoved, Change::kAdded}) {
    ForEach(change, [&](const RowBlock& block) {
      visit(block);
      return true;
    });
  }
}

}  // namespace pipewhy
